local job = cjson.decode(redis.call('GET', KEYS[1]))
job.attempts = job.attempts + 1
job.worker = ARGV[1]
redis.call('SET', KEYS[1], cjson.encode(job))
return job.attempts
