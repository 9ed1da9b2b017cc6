import pytest

from drivers.ros2.clocks import RobotClock, SensorClock


def ages_s(odometry_stamp, sensor_stamp, cycles=30):
    """How old each of a sensor's messages is taken to be, given both stamps as functions of our time."""
    robot = RobotClock()
    sensor, ages = SensorClock(robot, stale_s=0.5), []
    for now_s in (cycle / 10 for cycle in range(1, cycles)):
        robot.tick(odometry_stamp(now_s), now_s)
        measured_s = sensor.measured_s(sensor_stamp(now_s), now_s)
        ages.append(None if measured_s is None else round(now_s - measured_s, 3))
    return ages


@pytest.mark.parametrize(("start_s", "rate"), [(1.8e9, 1), (12, 1), (12, 0.3), (12, 3)])
def test_a_sensor_is_timed_by_the_odometry_on_any_clock(start_s, rate):
    ages = ages_s(lambda now_s: start_s + rate * now_s, lambda now_s: start_s + rate * (now_s - 0.15))
    assert set(ages[2:]) == {0.15}


@pytest.mark.parametrize("stamp", [lambda now_s: 0, lambda now_s: 5 + now_s, lambda now_s: 900 + now_s])
def test_a_sensor_without_stamps_or_with_a_clock_of_its_own_is_timed_by_its_arrival(stamp):
    assert set(ages_s(lambda now_s: 100 + now_s, stamp)) == {0}


def test_messages_that_repeat_or_fall_behind_count_as_silence():
    repeating = ages_s(lambda now_s: 100 + now_s, lambda now_s: 100 + min(now_s, 1))
    lagging = ages_s(lambda now_s: 100 + now_s, lambda now_s: 100 + min(now_s, 0.5 + now_s / 2))
    assert (repeating[9], set(repeating[10:])) == (0, {None})
    assert (lagging[17], set(lagging[21:])) == (0.4, {None})


def test_odometry_that_is_late_for_a_moment_spoils_nothing_after():
    ages = ages_s(
        lambda now_s: 100 + (min(now_s, 1.5) if now_s < 2.2 else now_s) + now_s / 1e6,
        lambda now_s: 100 + now_s,
    )
    assert (ages[20], set(ages[22:])) == (None, {0})


@pytest.mark.parametrize("jump_s", [-60, 3600])
def test_a_clock_that_is_set_is_soon_followed(jump_s):
    def clock(time_s):
        return 100 + time_s + jump_s * (time_s > 1)

    assert set(ages_s(clock, lambda now_s: clock(now_s - 0.1))[14:]) == {0.1}


def test_odometry_that_repeats_is_no_news():
    clock = RobotClock()
    assert [clock.tick(5.0, 0.1), clock.tick(5.0, 0.2), clock.tick(0, 0.3), clock.tick(0, 0.4)] == [
        1,
        0,
        1,
        1,
    ]
