local sequence = redis.call('INCR', KEYS[2])
redis.call('XADD', KEYS[1], 'MAXLEN', '~', 10000, '*', 'event', ARGV[1], 'subject', ARGV[2], 'sequence', sequence)
return sequence
