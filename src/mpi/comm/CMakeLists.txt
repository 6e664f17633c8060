orrery_room(comm USES room_coll)
