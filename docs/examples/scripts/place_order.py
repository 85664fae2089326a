"""Calls reserve.lua through redis-py: python place_order.py redis://localhost"""

import sys
from pathlib import Path

import redis

db = redis.Redis.from_url(sys.argv[1], decode_responses=True)
reserve = db.register_script(Path(__file__).with_name("reserve.lua").read_text())

db.mset({"tea": 5, "jam": 1})
for order in ("order:1", "order:2"):
    try:
        reserve(keys=[order, "tea", "jam"], args=[2, 1])
        print(order, "reserved")
    except redis.ResponseError as error:
        print(order, error)
print("left:", db.mget("tea", "jam"))
