"""The sentence for a move's claims. It says what happens on the boards, and never why the player chose it."""

import re
from collections.abc import Sequence

from tetris_core.rules.pieces import Piece
from tetris_core.summary.claims import ASIDES, FAULTS, Claim, Kind
from tetris_core.translation import join_items, tr, tr_count, translatable

# Each follows the piece's letter, but for the asides, which follow a comma.
_PHRASES = {
    Kind.TOPS_OUT: translatable("tops out"),
    Kind.CLEARS: translatable("clears a {clear}"),
    Kind.COMBO: translatable("keeps the combo going"),
    Kind.LOWERS: translatable("lowers a high stack"),
    Kind.TUCKS: translatable("tucks into {columns}"),
    Kind.FORCED_HOLE: translatable("leaves a hole, as every move would"),
    Kind.COVERS_FOR_NOW: translatable("covers {columns} for now"),
    Kind.SETS_UP: translatable("sets up a {clear}"),
    Kind.NEXT_TUCKS: translatable("then {piece} tucks under it"),
    Kind.NEXT_CLEARS: translatable("then {piece} clears a {clear}"),
    Kind.NEXT_UNCOVERS: translatable("then {piece} uncovers {columns}"),
    Kind.NEXT_FITS: translatable("then {piece} fits on top"),
    Kind.MAKES_T_SLOT: translatable("builds a T-slot in {columns}"),
    Kind.KEEPS_T_SLOT: translatable("keeps the T-slot open"),
    Kind.TETRIS_READY: translatable("gets {columns} ready for a tetris"),
    Kind.KEEPS_WELL: translatable("keeps the well open"),
    Kind.KEEPS_GARBAGE_OPEN: translatable("stays off the gap in {columns}"),
    Kind.FILLS_WELL: translatable("fills the well in {columns}"),
    Kind.HOLD_SAVES: translatable("with the {piece} held for a {clear}"),
    Kind.HOLD_AVOIDS: translatable("with the awkward {piece} held"),
    Kind.ONLY_PLACE: translatable("in its only clean place"),
    Kind.MAKES_PLACE: translatable("makes a place for the {piece}"),
    Kind.FILLS_DIP: translatable("fills the dip in {columns}"),
    Kind.LEVELS: translatable("levels {columns}"),
    Kind.FILLS_LOWEST: translatable("fills the lowest spot"),
    Kind.FITS: translatable("sits flush in {columns}"),
    Kind.BURNS: translatable("burns a {clear}"),
    Kind.NEXT_BURNS: translatable("then {piece} burns a {clear}"),
    Kind.COVERS_WELL: translatable("covers the well"),
    Kind.OPENS_WELL: translatable("opens the well"),
    Kind.STAYS_READY: translatable("stays tetris ready"),
    Kind.MAKES_DEPENDENCY: translatable("leaves {columns} needing a long bar"),
    Kind.ENDS_DEPENDENCY: translatable("fills the dependency in {columns}"),
    Kind.KEEPS_REACH: translatable("keeps {side} in reach"),
    Kind.REGAINS_REACH: translatable("brings {side} back in reach"),
    Kind.LOSES_REACH: translatable("puts {side} out of reach"),
    Kind.LATE_TAP: translatable("needs a late tap"),
}
# Chinese puts a space before "T-Spin" and none before 四消, and either can fill the blank for a clear.
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_LONGEST = 80  # characters that the window has room for


def sentence(piece: Piece, claims: Sequence[Claim]) -> str:
    """One sentence, such as "Z here, then J tucks under it for a double"."""
    text = _joined(piece, claims)
    first, *others = claims
    if len(text) > _LONGEST and first.clear:  # two long names of spins: the first can spare a word
        text = _joined(piece, [first._replace(clear=first.clear._replace(back_to_back=0)), *others])
    return _SPACE_IN_CHINESE.sub("", text)


def _joined(piece: Piece, claims: Sequence[Claim]) -> str:
    kinds = [claim.kind for claim in claims]
    if kinds == [Kind.NEXT_UNCOVERS, Kind.COVERS_FOR_NOW] and claims[0].columns == claims[1].columns:
        return tr(
            "{first} covers {columns}, but {piece} reopens the gap.", first=piece.name, **_blanks(claims[0])
        )
    if kinds[0] == Kind.NEXT_TUCKS and kinds[-1] in FAULTS:
        blanks = {"first": piece.name, "fault": _phrase(claims[-1]), **_blanks(claims[0])}
        if claims[0].is_spin:
            return tr("{first} lets {piece} spin in, but {fault}.", **blanks)
        return tr("{first} lets {piece} tuck in, but {fault}.", **blanks)
    if kinds == [Kind.CLEARS, Kind.TUCKS] and not claims[1].leeway:
        blanks = {"columns": _blanks(claims[1])["columns"], "clear": _blanks(claims[0])["clear"]}
        if claims[1].is_spin:
            return tr("{piece} spins into {columns} for a {clear}.", piece=piece.name, **blanks)
        return tr("{piece} tucks into {columns} for a {clear}.", piece=piece.name, **blanks)
    if kinds == [Kind.BURNS, Kind.TUCKS]:  # in the order in which they happen
        claims = claims[::-1]
    deeds = [_phrase(claim) for claim in claims if claim.kind not in ASIDES]
    asides = [_phrase(claim) for claim in claims if claim.kind in ASIDES]
    if not deeds:
        return tr("{piece} here, {aside}.", piece=piece.name, aside=asides[0])
    if asides:
        return tr("{piece} {deed}, {aside}.", piece=piece.name, deed=deeds[0], aside=asides[0])
    if len(deeds) == 1:
        return tr("{piece} {deed}.", piece=piece.name, deed=deeds[0])
    if kinds[-1] in FAULTS:
        return tr("{piece} {deed}, but {fault}.", piece=piece.name, deed=deeds[0], fault=deeds[1])
    return tr("{piece} {deed} and {other}.", piece=piece.name, deed=deeds[0], other=deeds[1])


def columns_in_words(columns: Sequence[int]) -> str:
    """Such as "column 3" or "columns 3–5", for sorted columns that count from 0."""
    is_run = 1 < len(columns) == columns[-1] - columns[0] + 1
    numbers = f"{columns[0] + 1}–{columns[-1] + 1}" if is_run else join_items(str(x + 1) for x in columns)
    return tr_count("column {numbers}", "columns {numbers}", len(columns), numbers=numbers)


def side_in_words(column: int) -> str:
    """The side of a wall's column."""
    return tr("the right") if column else tr("the left")


def _blanks(claim: Claim) -> dict[str, str]:
    blanks = {}
    if claim.cells:
        blanks = {"columns": columns_in_words(claim.columns), "side": side_in_words(claim.columns[0])}
    if claim.piece:
        blanks["piece"] = claim.piece.name
    if claim.clear:
        blanks["clear"] = tr("perfect clear") if claim.clear.perfect else claim.clear.name
    return blanks


def _phrase(claim: Claim) -> str:
    if claim.leeway:
        deed = _phrase(claim._replace(leeway=0))
        return tr("{deed} ({count}-frame window)", deed=deed, count=claim.leeway)
    kind, clear = claim.kind, claim.clear
    blanks = _blanks(claim)
    is_big = clear is not None and (clear.difficult or clear.perfect)
    match kind:
        case Kind.DIGS:
            return tr_count("digs {count} garbage row", "digs {count} garbage rows", claim.rows)
        case Kind.CANCELS:
            return tr_count("cancels {count} incoming row", "cancels {count} incoming rows", claim.rows)
        case Kind.RELEASES:
            return tr("releases a surge of {count}", count=claim.rows)
        case Kind.CHARGES:
            return tr("charges the surge to {count}", count=claim.rows)
        case Kind.BUILDS_TOWARD:
            return tr("toward a {clear} in {count} moves", count=claim.board, **blanks)
        case Kind.UNCOVERS:
            holes = len(claim.cells)
            return tr_count("opens the hole in {columns}", "opens the holes in {columns}", holes, **blanks)
        case Kind.HOLE:
            holes = len(claim.cells)
            return tr_count("leaves a hole in {columns}", "leaves holes in {columns}", holes, **blanks)
        case Kind.CLEARS if clear and clear.back_to_back and not clear.perfect:
            return tr("scores a back-to-back {clear}", **blanks)
        case Kind.CLEARS if is_big:
            return tr("scores a {clear}", **blanks)
        case Kind.NEXT_CLEARS if is_big:
            return tr("then {piece} scores a {clear}", **blanks)
        case Kind.TUCKS if claim.is_spin:
            return tr("spins into {columns}", **blanks)
        case Kind.NEXT_TUCKS if claim.is_spin and not clear:
            return tr("then {piece} spins under it", **blanks)
        case Kind.NEXT_TUCKS if clear and (clear.spin or claim.is_spin):
            return tr("then {piece} spins in for a {clear}", **blanks)
        case Kind.NEXT_TUCKS if clear:
            return tr("then {piece} tucks under it for a {clear}", **blanks)
        case Kind.MAKES_T_SLOT if clear:
            return tr(_PHRASES[Kind.SETS_UP], **blanks)
        case Kind.KEEPS_WELL if claim.piece:
            return tr("keeps the well open for the I")
    return tr(_PHRASES[kind], **blanks)
