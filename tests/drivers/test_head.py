import math
import random

import pytest

from config.robot import RobotSettings
from drivers.p2os import visca
from drivers.p2os.commands import Command
from drivers.sim.firmware.variant import Variant
from tests.drivers.rig import Rig, commands_in

BUFFERED = Variant(has_head_buffers=True)


def aims_in(sent):
    strings = [argument for number, argument in commands_in(b"".join(sent)) if number == Command.TTY2]
    return [counts for counts in map(visca.decode_aim, strings) if counts]


def test_an_aim_that_the_head_accepts_is_sent_once():
    rig = Rig(variant=BUFFERED).connect().run(1)
    rig.client.aim_head(1.0, 0.0)
    assert len(aims_in(rig.run(1).sent[-10:])) == 1 and rig.state.head_answers


@pytest.mark.parametrize("are_replies_lost", [False, True])
def test_the_heads_two_buffers_are_never_overfilled(are_replies_lost):
    rig, rng, replies = Rig(variant=BUFFERED), random.Random(1), []
    rig.firmware._aux.collect = (
        replies.append
        if are_replies_lost
        else lambda data, keep=rig.firmware._aux.collect: (replies.append(data), keep(data))
    )
    rig.connect()
    for _ in range(40):
        rig.client.aim_head(rng.uniform(-2, 2), rng.uniform(-0.4, 0))
        rig.run(rng.choice((0.1, 0.2, 0.3, 0.5, 3)))
    kinds = [message[1] & 0xF0 for message in visca.split(b"".join(replies))]
    assert kinds.count(visca.ACCEPTED) > 40 and visca.FAILED not in kinds
    assert rig.state.head_answers != are_replies_lost


def test_a_refused_aim_is_sent_until_it_is_taken_and_the_head_is_not_believed_to_move_meanwhile():
    rig = Rig(variant=BUFFERED).connect().run(2)
    head = rig.firmware._head
    obey, busy = head._obey, visca.reply(visca.FAILED, 1, 0x41)
    head._obey = lambda message: busy if visca.decode_aim(message) else obey(message)
    rig.client.aim_head(1.0, 0.0)
    assert rig.run(1.5).client.moment(rig.now_s)[1:] == (0, 0, False)
    head._obey = obey
    assert rig.run(0.3).client.moment(rig.now_s).pan_rad == pytest.approx(rig.body.head[0]) != 0


def test_a_fixed_camera_is_sent_nothing_and_always_looks_ahead():
    rig = Rig(RobotSettings(camera={"head": "canon", "fixed_tilt_deg": -20})).connect()
    rig.client.aim_head(1.0, 0.0)
    assert rig.run(3).client.moment(rig.now_s)[1:] == (0, math.radians(-20), True)
    assert not {Command.TTY2, Command.GETAUX} & {number for number, _ in commands_in(b"".join(rig.sent))}


def test_any_bytes_before_a_whole_reply_at_worst_give_another_verdict():
    rng = random.Random(1)
    for _ in range(2000):
        junk = bytes(rng.choices((0x90, 0x41, 0x50, 0x60, 4, 0xFF), k=rng.randrange(8))) + visca.END
        earlier = visca.is_accepted(junk)
        assert visca.is_accepted(junk + visca.reply(visca.ACCEPTED, 1)) == (earlier is not False)
