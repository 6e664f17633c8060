orrery_room(comm USES room_p2p)
