orrery_room(io USES room_coll room_storage)
