"""Job-shop scheduling: finish all jobs as early as possible."""

from collections import Counter, defaultdict, namedtuple
from operator import attrgetter, itemgetter

Task = namedtuple("Task", "machine minutes")
Booking = namedtuple("Booking", "job begin end")
JOBS = {
    "bracket": [Task("saw", 3), Task("drill", 2), Task("paint", 2)],
    "housing": [Task("saw", 2), Task("paint", 1), Task("drill", 4)],
    "cover_plate": [Task("drill", 4), Task("paint", 3)],
}


class Plan:
    def __init__(self):
        self.bookings = defaultdict(list)
        self.left = Counter({job: len(tasks) for job, tasks in JOBS.items()})
        self.ready = dict.fromkeys(JOBS, 0)


class JobShop:
    minimise = True

    def start(self):
        return Plan()

    def moves(self, plan):
        return [job for job, _ in sorted((+plan.left).items(), key=itemgetter(1))]

    def play(self, plan, job):
        task = JOBS[job][-plan.left[job]]
        free = max(map(attrgetter("end"), plan.bookings[task.machine]), default=0)
        begin = max(free, plan.ready[job])
        plan.bookings[task.machine].append(Booking(job, begin, end=begin + task.minutes))
        plan.ready |= {job: begin + task.minutes}
        plan.left.subtract([job])

    def score(self, plan):
        return max(plan.ready.values())
