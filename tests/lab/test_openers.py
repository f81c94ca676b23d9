"""Openers: the bundled ones, those read from fumens, and their drill."""

import itertools
import random
import re

import pytest
from helpers import ROOT
from opener_games import place_for_spare, played_out

from tetris_core.errors import InputError
from tetris_core.game.movement import Placement
from tetris_core.game.well import EMPTY, Well
from tetris_core.resources import resource
from tetris_core.rules import make_rules
from tetris_core.rules.pieces import ROWS, Piece, parse_queue
from tetris_core.rules.spins import Spin
from tetris_drills.drill import DRILL_RULES, Status
from tetris_drills.openers import OpenerDrill, OpenerReason
from tetris_lab.formats.convert import as_pages
from tetris_lab.formats.fumen import Page, encode_fumen
from tetris_lab.openers import dealing
from tetris_lab.openers.building import Build, placements_by_bits
from tetris_lab.openers.dealing import bags_that_build
from tetris_lab.openers.opener import Target, Variant
from tetris_lab.openers.ordering import SearchGaveUpError, any_order, unplayable_targets
from tetris_lab.openers.planning import plan_for
from tetris_lab.openers.reading import bundled_openers, opener_from_fumen, parse_opener
from tetris_lab.replay.record import apply_move

PROMISES = {
    "albatross": ["T-spin double"],
    "dt-cannon": ["T-spin double", "T-spin triple"],
    "hachispin": ["T-spin single", "T-spin triple"],
    "mko": [],
    "tki": ["T-spin double"],
}
TKI = "L..ZZ.S... LTTTZZSSOO LLTIIIISOO"
BUILDABLE = (
    "v115@VfBtHeg0BtCeRpBei0Beg0RpwhAewwhlBei0xhxwglBeAtRpxhwwQ4glAeBtRpyhR4AeAtwwilxhR4AexwglRpglwhR4Aew"
    "hxwRpglwhR4Aewhxwh0hlR4AewhQ4wwg0RpBtQ4AewhR4g0RpglBtAeBtQ4g0ilwwCeBti0ywKeAgH"
)
LONG_OPENER = (
    "v115@deQ4EeAtCeR4RpAeBtCewhQ4RpAeAth0Be0hglg0RpAewhg0ywglg0RpAewhg0Q4xwhlR4Aeh0R4xwR4AtAeilQ4wwhlBtA"
    "eglAth0RpglAtwwAeBtg0glRpglxwAeAtwwg0glzhwwAeywhlAti0AeTpBtwhQ4g0AeTpAtglwhR4AewhBtilwhR4AewhwwCtg0w"
    "hR4AewhxwBti0Q4AewhxwAtRpQ4hlAeg0ywRpR4glAei0zhQ4glKeAgH"
)


def variants_of(name):
    return bundled_openers()[name].with_mirrors


def locks_of(replay):
    """The engine plays it again, and refuses any move that keys cannot make."""
    model = replay.game_at(0)
    return [apply_move(model, move, verify=True) for move in replay.moves]


def clears_of(variant):
    return [lock.clear.name for lock in locks_of(played_out(variant, DRILL_RULES)) if lock.rows]


def from_pictures(*pictures):
    pages = [Page(bytes(Well.from_rows(*picture.split()).cells)) for picture in pictures]
    return opener_from_fumen(encode_fumen(pages), "the fumen")


def drill_of(variants, queue, **options):
    drill = OpenerDrill(variants, seed=0, **options)
    drill.begin_with(parse_queue(queue), variants)
    return drill


def play(drill, at, hold=False):
    drill.model.on_lock[:] = [drill.note_lock]
    drill.model.place(at, hold)
    return drill.verdict


def play_outlined(drill, letter, hold=False, **changes):
    (outline,) = [each for each in drill.outlines() if each.piece.name == letter]
    places = placements_by_bits(outline.piece, drill.model.stack, drill.rules).values()
    at = next(at for at in places if set(at.cells) == set(outline.cells))
    return play(drill, at._replace(**changes), hold)


def follow_the_plan(drill):
    while drill.verdict.status == Status.GOING:
        move = drill.next_move
        play(drill, move.placement or place_for_spare(drill.build, move.piece), move.hold)


def test_each_bundled_opener_is_tested():
    assert set(bundled_openers()) == {*PROMISES, "perfect-clear"}


@pytest.mark.parametrize("name", PROMISES)
def test_the_engine_builds_every_variant_and_mirror_and_gets_its_spins(name):
    for variant in variants_of(name):
        assert clears_of(variant) == PROMISES[name]


def test_every_variant_of_the_perfect_clear_opener_ends_in_one():
    for variant in variants_of("perfect-clear"):
        locks = locks_of(played_out(variant, DRILL_RULES))
        assert len(locks) == 10
        assert locks[-1].clear.perfect


def test_the_share_of_bags_is_the_published_one():
    """The Hard Drop wiki gives 3,720 of 5,040 for the ST cannon and its mirror."""
    opener = from_pictures("JJ........ J......ZZ. JSSOOLLLZZ SS.OOLIIII")
    assert bags_that_build(opener.with_mirrors, DRILL_RULES) == 3720


def test_counting_bags_agrees_with_planning_each_one():
    variant = variants_of("albatross")[0]
    start = Build.begun(variant, DRILL_RULES)
    planned = sum(plan_for(start, (*bag, Piece.I)) is not None for bag in itertools.permutations(Piece))
    assert planned == bags_that_build([variant], DRILL_RULES) == 2324


def test_a_first_j_always_starts_the_dt_cannon():
    variants = [variant.first_stage for variant in bundled_openers()["dt-cannon"].variants]
    for rest in itertools.permutations(parse_queue("IOTSZL")):
        assert dealing.first_to_build(variants, (Piece.J, *rest, Piece.I), DRILL_RULES)


@pytest.mark.parametrize("name", [*PROMISES, "perfect-clear"])
def test_every_bag_that_is_dealt_can_be_finished(name):
    drill = OpenerDrill(variants_of(name), seed=1)
    for _ in range(2):
        assert set(drill.queue[:7]) == set(drill.queue[7:14]) == set(Piece)
        follow_the_plan(drill)
        assert drill.verdict.status == Status.DONE
        drill.next_exercise()
    assert (drill.tally.right, drill.tally.streak) == (2, 2)


def test_a_wrong_piece_is_caught_at_once_and_counts_once():
    drill = drill_of(variants_of("tki")[:1], "ILZSOJTIO")
    verdict = play(drill, Placement(Piece.I, 0, 0, 0))
    assert (verdict.status, verdict.reason) == (Status.WRONG, OpenerReason.MISPLACED)
    assert [outline.cells for outline in drill.outlines()] == [((3, 0), (4, 0), (5, 0), (6, 0))]
    drill.undo()
    assert drill.model.stack == 0
    follow_the_plan(drill)
    assert drill.verdict.status == Status.DONE
    assert (drill.tally.tried, drill.tally.right) == (1, 0)


def test_right_cells_that_shut_another_piece_out_are_wrong():
    drill = drill_of(from_pictures("IIII...... #OO#...... #OO#......").variants, "IOTS")
    verdict = play_outlined(drill, "I")
    assert (verdict.reason, verdict.blanks["other"]) == (OpenerReason.BLOCKS, "O")
    drill.undo()
    assert drill.next_move.piece == Piece.O
    assert drill.next_move.hold


def test_right_cells_are_wrong_if_the_queue_cannot_finish_from_there():
    """Of the two places for an I, only the left one lets the O and then the J follow."""
    opener = from_pictures("J......... JJJ....... OO........ OO........ IIII..IIII")
    drill = drill_of(opener.variants, "IOJISZ")
    assert play(drill, Placement(Piece.I, 0, 6, 0)).reason == OpenerReason.BAD_ORDER
    drill.retry()
    assert play(drill, Placement(Piece.I, 0, 0, 0)).status == Status.GOING


def test_no_move_is_wrong_because_of_pieces_out_of_view():
    """Whichever first piece fits, and whatever it does to the perfect clear, the drill goes on."""
    drill = OpenerDrill(variants_of("perfect-clear")[2:3], seed=0)
    hopeless = parse_queue("IJZOTLS" + "OSZILJT" + "IOTSZJL")
    assert plan_for(drill.build, hopeless) is None
    drill.redeal(hopeless)
    drill.retry()
    drill.model.restore(drill.model.state.copy(active=None))
    assert play(drill, Placement(Piece.I, 1, 0, 0)).status == Status.GOING
    queue = drill.model.state.queue
    assert queue[:6] == hopeless[1:7]
    assert set(queue[6:13]) == set(Piece)
    follow_the_plan(drill)
    assert drill.locks[-1].clear.perfect


def test_the_t_must_spin_and_wait_for_its_rows():
    drill = drill_of(from_pictures(TKI).variants, "ILZSTOJIO")
    for letter in "ILZS":
        play_outlined(drill, letter)
    assert play_outlined(drill, "T").reason == OpenerReason.EARLY_SPIN
    drill.undo()
    play_outlined(drill, "O", hold=True)
    assert play(drill, Placement(Piece.J, 0, 7, 2)).status == Status.GOING  # a spare piece
    assert play_outlined(drill, "T", hold=True).status == Status.DONE
    assert drill.locks[-1].clear.spin == Spin.FULL


def test_a_spare_piece_may_not_close_the_slot():
    drill = drill_of(from_pictures(TKI).variants, "ILZSOJTIO")
    for letter in "ILZSO":
        play_outlined(drill, letter)
    verdict = play(drill, Placement(Piece.J, 0, 1, 3))
    assert (verdict.reason, verdict.blanks["other"]) == (OpenerReason.BLOCKS, "T")


def test_the_player_may_build_the_side_that_is_not_outlined():
    drill = drill_of(variants_of("tki"), "ILJOSZTIO")
    assert not drill.build.variant.is_mirror
    play_outlined(drill, "I")
    assert play(drill, Placement(Piece.J, 3, 8, 0), hold=True).status == Status.GOING
    assert drill.build.variant.is_mirror


def test_a_piece_that_spoils_the_perfect_clear_is_wrong():
    drill = OpenerDrill(variants_of("perfect-clear"), seed=2)
    while drill.build.left:
        play(drill, drill.next_move.placement, drill.next_move.hold)
    assert drill.verdict.reason == OpenerReason.FIND_CLEAR
    outlined = {cell for outline in drill.outlines() for cell in outline.cells}
    assert len(outlined) + drill.model.stack.bit_count() == 40
    on_top = max(
        placements_by_bits(drill.model.active.piece, drill.model.stack, DRILL_RULES).values(),
        key=lambda at: at.y,
    )
    assert play(drill, on_top).reason == OpenerReason.NO_CLEAR


def test_a_bag_that_is_not_skipped_is_named_and_not_counted():
    drill = OpenerDrill(variants_of("tki")[:1], skip_bags=False, seed=3)
    named = 0
    for _ in range(12):
        drill.next_exercise()
        assert (drill.verdict.reason == OpenerReason.BAG_CANNOT) == (drill.plan is None) == drill.counted
        named += drill.plan is None
    assert 0 < named < 12


def test_a_fumen_with_full_rows_asks_for_the_spin():
    (variant,) = from_pictures(TKI).variants
    assert clears_of(variant) == ["T-spin double"]


@pytest.mark.parametrize(
    "first",
    [
        "......Z... I....ZZ... I.JJJZTTT. ILLLJOOTSS IL...OOSS.",
        "......Z... I....ZZ... I.JJJZ.... ILLLJOO.SS IL...OOSS.",  # the T is not drawn
    ],
)
def test_a_page_that_builds_on_another_is_its_next_stage(first):
    second = "JJ.....I.. J....SSIOO JTZZSS#IOO #TTZZ##ILL #T#######L ##...####L"
    (variant,) = from_pictures(first, second).variants
    assert len(variant.stages) == 2
    assert clears_of(variant) == ["T-spin single", "T-spin triple"]


def test_other_pages_are_alternatives():
    base = "L..ZZ.S... L...ZZSSOO LL.IIIISOO"
    opener = from_pictures(
        base,
        "...JJJ.... L..ZZJS... L...ZZSSOO LL.IIIISOO",
        ".......J.. #..##.#JJJ #...###### ##.#######",
        "OO........ OO........",
    )
    assert [len(variant.targets) for variant in opener.variants] == [6, 6, 1]
    assert opener.variant_names == ["1", "2", "3"]


def test_solutions_on_one_grey_board_are_alternatives_and_a_piece_may_be_split():
    opener = from_pictures(
        "######OOOO ######OOOO", "######IIII ######IIII", "########OO ######IIII ########OO"
    )
    assert [len(variant.targets) for variant in opener.variants] == [2, 2, 2]
    assert opener.variants[0].start == opener.variants[1].start
    drill = drill_of(opener.variants[2:], "IOT")
    follow_the_plan(drill)
    assert drill.model.stack == 0


def test_a_fumen_of_moves_is_an_opener():
    replay = played_out(variants_of("hachispin")[0], DRILL_RULES)
    (variant,) = opener_from_fumen(encode_fumen(as_pages(replay)), "the fumen").variants
    assert len(variant.targets) == 14
    assert clears_of(variant) == ["T-spin single", "T-spin triple"]


@pytest.mark.parametrize(("fumen", "pieces"), [(BUILDABLE, 28), (LONG_OPENER, 42)])
def test_a_long_opener_is_accepted_and_the_engine_builds_it(fumen, pieces):
    (variant,) = opener_from_fumen(fumen, "the fumen").variants
    model = dealing.game_for(
        variant, dealing.pieces_in_order(variant, DRILL_RULES, random.Random(0)), DRILL_RULES
    )
    for advance in any_order(Build.begun(variant, DRILL_RULES)):
        model.place(advance.placement)
    assert model.pieces == pieces


def test_a_search_that_gives_up_does_not_say_that_there_is_no_order():
    (variant,) = opener_from_fumen(BUILDABLE, "the fumen").variants
    with pytest.raises(SearchGaveUpError, match="there may be one"):
        any_order(Build.begun(variant, DRILL_RULES), most_positions=0)


def test_no_position_of_a_legal_game_is_called_a_dead_end():
    """With tucks, and with places that open only when a row clears."""
    rng = random.Random(1)
    for _ in range(15):
        build = Build.begun(Variant("", EMPTY), DRILL_RULES)
        moves = []
        for piece in dealing.shuffled_bags(rng, 4):
            places = placements_by_bits(piece, build.stack, DRILL_RULES).values()
            at = min(places, key=lambda at: at.y + rng.random())
            rows = [y for y in range(ROWS) if y not in build.cleared]
            moves.append((at, Target(piece, tuple((x, rows[y]) for x, y in at.cells))))
            build = build.after(at, None)
        build = Build.begun(Variant("", EMPTY, tuple(target for _, target in moves)), DRILL_RULES)
        for at, target in moves:
            assert unplayable_targets(build) == ()
            build = build.after(at, target)


def test_cells_of_one_colour_are_cut_in_the_way_that_can_be_built():
    """Its Z pieces touch, and the first way to cut them cannot be built."""
    fumen = "v115@sgwhIewhGeAtAewhCewwAewhBtQ4whRpxwg0whBtR4Rpglwwg0whCtQ4ilh0whJeAgH"
    (variant,) = opener_from_fumen(fumen, "the fumen").variants
    assert variant.stack.bit_count() == 4 * len(variant.targets)
    assert len(locks_of(played_out(variant, DRILL_RULES))) >= len(variant.targets)


def test_a_late_verdict_counts_and_a_piece_that_gets_none_is_taken_back():
    drill = drill_of(variants_of("tki")[:1], "ILZSOJTIO")
    searches = []
    drill.run = lambda *search: searches.append(search)
    play(drill, Placement(Piece.I, 0, 0, 0))
    assert drill.waiting
    drill.stop_waiting()
    assert drill.model.stack == 0
    assert drill.tally.tried == 0
    play(drill, Placement(Piece.I, 0, 0, 0))
    search, use = searches[-1]
    use(search())
    assert drill.verdict.reason == OpenerReason.MISPLACED
    assert drill.tally.tried == 1


def test_pieces_that_no_bag_deals_come_in_an_order_that_works():
    drill = OpenerDrill(from_pictures("OOOOOOOO.. OOOOOOOO..").variants, seed=0)
    assert drill.verdict.reason == OpenerReason.NOT_BAGS
    follow_the_plan(drill)
    assert drill.verdict.status == Status.DONE


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        ("....TTT...", "page 1: the cells in the colour of T cannot be cut .* column 5, row 1"),
        ("SS........ .SS.......", "colour of S"),
        ("##........", "has no pieces to place"),
        ("IIII...... ..........", "the I in column 1 floats above an empty row"),
        ("####.##### #OO#.##### #OO#.#####", "no order of legal moves brings the O to its place in column 2"),
    ],
)
def test_a_picture_that_is_no_opener_is_refused(picture, message):
    with pytest.raises(InputError, match=message):
        from_pictures(picture)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 2", "no opener file.*format"),
        ("t_spin", "spin", "unknown field `spin`"),
        ("t_spin = 2", "t_spin = 3", "stage 1: no order of legal moves gives the T in column 2 its spin"),
        ("...JJJ....", "...JJJ...", "stage 1: board, line 1: the row is 9 cells wide"),
        ("...JJJ....", "...JJX....", "stage 1: board, line 1: cell 6 is 'X'"),
        ("format = 1", "format = 1\nperfect_clear = 6", "a perfect clear of 6 lines must be"),
    ],
)
def test_a_faulty_file_is_refused_by_its_cause(old, new, message):
    text = resource("openers", "tki.toml").read_text(encoding="utf-8")
    with pytest.raises(InputError, match=message):
        parse_opener(text.replace(old, new), "mine.toml")


def test_the_manuals_example_and_its_shares():
    formats = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    page = (ROOT / "docs" / "training.md").read_text(encoding="utf-8")
    example = re.search(r"(?s)```toml opener\n(.*?)```", formats)[1]
    (variant,) = parse_opener(example, "the example").variants
    assert clears_of(variant) == ["T-spin double"]
    for opener in bundled_openers().values():
        drawn, both = (bags_that_build(each, DRILL_RULES) for each in (opener.variants, opener.with_mirrors))
        assert re.search(rf"\| {opener.title} \|.*\| {drawn / 5040:.1%} \| {both / 5040:.1%} \|", page)


def test_any_fumen_is_an_opener_or_is_refused():
    rng = random.Random(0)
    read = 0
    for _ in range(60):
        well = Well()
        pages = []
        for _ in range(rng.randint(1, 6)):
            at = rng.choice(
                list(placements_by_bits(rng.choice(list(Piece)), well.stack, DRILL_RULES).values())
            )
            pages.append(Page(bytes(well.cells), rng.choice((at, None))))
            well.lock(at)
            if rng.random() < 0.2:
                well.cells[rng.randrange(30)] = rng.randrange(9)
        try:
            variants = opener_from_fumen(encode_fumen(pages), "the fumen").variants
        except InputError:
            continue
        read += 1
        assert all(
            variant.stack.bit_count() == variant.start_stack.bit_count() + 4 * len(variant.targets)
            for variant in variants
        )
    assert read > 20


def test_an_opener_that_needs_tetrios_kicks_is_read_and_built_only_with_them():
    board = "##.#.#####\n#LLL.#####\n#L########"
    (variant,) = parse_opener(f'format = 1\ntitle = "L"\n[[stage]]\nboard = """{board}"""', "l.toml").variants
    assert any_order(Build.begun(variant, make_rules("modern", half_turns=True))) is None
    assert any_order(Build.begun(variant, make_rules("tetrio")))


@pytest.mark.parametrize("name", PROMISES)
def test_a_bundled_opener_keeps_its_promises_under_tetrios_rules(name):
    replay = played_out(variants_of(name)[0], make_rules("tetrio", mode="practice"))
    assert [lock.clear.name for lock in locks_of(replay) if lock.rows] == PROMISES[name]
