"""The arguments of generated commands. Pools are small, so that commands meet each other's data."""

from harness.resp import to_bytes

TYPES = ("string", "hash", "list", "set", "zset", "stream", "counter")
MAX_INTEGER = 2**63 - 1

# Nothing between 2^20 and 2^32: as an offset it would allocate hundreds of megabytes.
EDGE_INTEGERS = (MAX_INTEGER, MAX_INTEGER - 1, -MAX_INTEGER, -MAX_INTEGER - 1, 2**32, -(2**32), 2**53 + 1)
JUNK = (
    *EDGE_INTEGERS,
    MAX_INTEGER + 1,
    "",
    "junk",
    0,
    1,
    -1,
    "1.5",
    "+1",
    " 1",
    "1 ",
    "01",
    "-0",
    "1e2",
    "0x10",
    "nan",
)
EDGE_FLOATS = ("inf", "-inf", "+inf", "1e308", "-1e308", "1e-7", "1e17", "1e21", "0.1", "3.0", ".5", "-0", "1e-320")
MEMBERS = (*"abcde", "", 0, 1, 2, 3, -5, "007", "1.5", "two words", "é", b"z\xff\x00\r\n", "long" * 20)

# In the year 2100: later than any relative expiry that is generated.
FAR_FUTURE = 4_102_444_800


class Lifetime(bytes):
    """A duration that outlasts the test, and that is unlikely to be drawn twice."""


def is_long_enough(word):
    """Whether the outcome of using `word` as a duration is independent of when the server runs the command."""
    return isinstance(word, Lifetime) or not word.isdigit() or not 0 < int(word) < MAX_INTEGER - 1


class Words:
    """A method for each <name> of commands.txt, returning one word or a list."""

    def __init__(self, random):
        self.random = random
        self.last_id = 0

    def __call__(self, name):
        if name in TYPES:
            made = self.key() if self.random.random() < 0.04 else f"{name}:{self.pick(0, 0, 0, 0, 0, 1, 1, 2)}"
        else:
            made = getattr(self, name.replace("-", "_"))()
        return [to_bytes(word) for word in (made if isinstance(made, list) else [made])]

    def pick(self, *choices):
        return self.random.choice(choices)

    def mostly(self, usual, *unusual):
        return usual if self.random.random() < 0.88 else self.pick(*unusual)

    def key(self):
        """Keys named "own:" or "geo:" are never drawn, so that they keep the properties their commands rely on."""
        return f"{self.pick(*TYPES)}:{self.pick(0, 1, 2)}"

    def db(self):
        return self.mostly(self.pick(0, 0, 1), 15, 16, -1)

    def pattern(self):
        return self.pick("*", "*", "a*", "?", "[a-c]", "[^a]*", "*:[01]", "s*", "m1?", "\\a", "*1*", "[", "")

    def small(self):
        return self.random.randint(0, 9)

    def count(self):
        return self.mostly(self.random.randint(1, 4), 0, 0, -1, 20, 150, 1000)

    def draws(self):
        return self.pick(0, 1, 2, 5, 200, 1000, -1, -3, -200, "x", -MAX_INTEGER - 1, MAX_INTEGER + 1)

    def index(self):
        usual = self.pick(0, 0, -1, -1, self.random.randint(-8, 8), self.random.randint(0, 8))
        return self.mostly(usual, self.random.randint(-700, 700), self.random.randint(0, 200), *EDGE_INTEGERS[:4:3])

    def offset(self):
        return self.mostly(self.random.randint(0, 70), self.random.randint(0, 3000), -1, 2**32)

    def integer(self):
        powers = self.pick(1, -1) * 2 ** self.pick(7, 8, 12, 15, 16, 31, 32, 62) + self.pick(-1, 0)
        return self.mostly(self.random.randint(-9, 20), powers, powers, self.pick(*EDGE_INTEGERS))

    def float(self):
        return self.mostly(
            self.pick(self.random.randint(-40, 40) / 4, self.random.randint(-999, 999) / 100), *EDGE_FLOATS
        )

    def score(self):
        return self.mostly(self.pick(self.random.randint(-3, 9), self.random.randint(-12, 36) / 4), *EDGE_FLOATS)

    def _either_way(self, low, high):
        return self.pick([low, high], [low, high], [high, low])

    def score_range(self):
        low, high = sorted((self.score(), self.score()), key=float)
        return self._either_way(self.pick("-inf", low, f"({low}"), self.pick("+inf", high, f"({high}"))

    def lex_range(self):
        low, high = sorted((to_bytes(self.member()), to_bytes(self.member())))
        return self._either_way(self.pick("-", b"[" + low, b"(" + low), self.pick("+", b"[" + high, b"(" + high))

    def member(self):
        return self.mostly(self.pick(self.pick(*"abc"), self.pick(*MEMBERS)), f"m{self.random.randrange(600)}")

    def value(self):
        noise = self.random.randbytes(self.pick(1, 3, 9, 44, 45, 64, 65, 260))
        return self.pick(self.member(), self.member(), self.integer(), self.float(), noise)

    def element(self):
        return self.mostly(self.member(), self.value(), "big" * self.pick(100, 1500, 3000))

    def many_integers(self):
        """Around the sizes at which a packed collection changes its form."""
        return self.random.sample(range(600), self.pick(60, 127, 128, 129, 511, 512, 513, 600))

    def many_members(self):
        return [f"m{number}" for number in self.many_integers()]

    def _each_member(self, words_for):
        return [word for member in self.many_members() for word in words_for(member)]

    def many_fields(self):
        return self._each_member(lambda member: (member, self.small()))

    def many_scores(self):
        return self._each_member(lambda member: (self.random.randint(-12, 36) / 4, member))

    def many_zeros(self):
        return self._each_member(lambda member: (0, member))

    def many_points(self):
        return self._each_member(lambda member: (*self._point_within(3), member))

    def many_new_members(self):
        return [self.random.getrandbits(40) for _ in range(self.pick(20, 300, 1000))]

    def seconds(self):
        return self.mostly(Lifetime(b"%d" % self.random.randrange(10**8, 10**9)), 0, -1, MAX_INTEGER)

    def milliseconds(self):
        return self.mostly(Lifetime(b"%d" % self.random.randrange(10**9, 10**12)), 0, -1, MAX_INTEGER)

    def unix_seconds(self):
        return self.mostly(FAR_FUTURE + self.small(), 1, 0, -1, MAX_INTEGER)

    def unix_milliseconds(self):
        return self.mostly(FAR_FUTURE * 1000 + self.small() * 500, 1, 0, -1, 2**48, MAX_INTEGER)

    def expiry(self):
        relative = ["EX", self.seconds()], ["PX", self.milliseconds()]
        return self.pick(*relative, ["EXAT", self.unix_seconds()], ["PXAT", self.unix_milliseconds()])

    def timeout(self):
        return self.mostly(self.pick(0, 1, "0.5"), -1, "x", "1e30")

    def new_id(self):
        self.last_id += 1
        return self.mostly(self.pick(self.last_id, f"{self.last_id}-0", f"{self.last_id}-*"), f"{self.last_id + 1}-1")

    def id(self):
        time = self.pick(self.random.randint(0, self.last_id), max(0, self.last_id - self.small()))
        return self.mostly(self.pick(time, f"{time}-0"), "0-0", "0-1", f"{time}-1", f"{time}-{2**64 - 1}", "1-x", "1-")

    def id_bound(self):
        return self.mostly(self.pick("-", "+", self.id(), f"({self.id()}"), "(-", "(+", f"({2**64 - 1}-{2**64 - 1}")

    def id_range(self):
        return self._either_way(self.pick("-", self.id_bound()), self.pick("+", self.id_bound()))

    def group(self):
        return self.mostly("workers", "auditors")

    def consumer(self):
        return self.pick("ann", "bob", "cy")

    def bit_field(self):
        kind = self.mostly(f"{self.pick('i', 'u')}{self.pick(1, 4, 8, 13, 32, 63)}", "i64", "i64", "u64", "i0", "x8")
        return [kind, self.pick(self.offset(), f"#{self.small()}")]

    def geo(self):
        return self.mostly("geo:0", "geo:1", "geo:1", "geo:2", "weight:0")

    def _point_within(self, degrees):
        return [round(centre + self.random.uniform(-degrees, degrees), 6) for centre in (13, 52)]

    def point(self):
        anywhere = [round(self.random.uniform(-limit, limit), 5) for limit in (180, 85)]
        return self.mostly(self._point_within(self.pick(0.1, 3)), anywhere, anywhere, [181, 0], [0, 86])

    def distance(self):
        return self.mostly(self.pick(5, 50, 200, "120.5", 20_000), 0, -1, 10**7)

    def unit(self):
        return self.mostly("km", "m", "mi", "ft", "KM", "yards")

    def weight_key(self):
        return f"weight:{self.small()}"

    def object_key(self):
        return f"object:{self.small()}"
