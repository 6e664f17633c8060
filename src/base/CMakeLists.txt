orrery_room(base USES m)
