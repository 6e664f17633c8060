orrery_room(rma USES room_coll)
