"""A table of plain text that can be read away from its report, and its Markdown."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sitegen.render.board import BoardView
from sitegen.render.caption import Caption, rank_labels, rank_notes, remark
from sitegen.render.language.catalogue import Messages
from sitegen.render.markup import joined
from sitegen.render.pieces import Part, Rows
from sitegen.render.text_formats import Markdown


class TableRow(NamedTuple):
    cells: Sequence[str]
    strong: bool = False
    group: int = 0  # a rule parts one from the next
    remark: str = ""  # a sentence that names its model


class Table(NamedTuple):
    """The columns are a rank, a name, and then figures."""

    caption: Caption
    headings: Sequence[str]
    rows: Sequence[TableRow]
    divisible: bool = False  # its figures may be spread over several tables to fit a page


def board_table(board: BoardView, caption: Caption, messages: Messages) -> Table:
    say, measure = messages.text, board.measure
    ranks = rank_labels((row.rank for row in board.rows), messages)
    rows = [
        TableRow(
            [
                rank,
                row.name,
                measure.figure(row.result.value, row.estimated),
                measure.interval(row.result) or messages.nothing,
                *(figure.text for figure in row.figures),
                messages.number(row.items),
            ],
            strong=row.rank == 1,
            group=not row.ranked,
            remark=remark(row.name, row.remarks, messages),
        )
        for rank, row in zip(ranks, board.rows, strict=True)
    ]
    headings = [say("term.rank"), say("term.model"), measure.name, say("export.interval")]
    headings += [*(column.heading for column in board.columns), say("term.items")]
    meanings = board.meanings(messages)
    meanings += [say("export.lower", column=side.heading) for side in board.columns if side.lower_is_better]
    notes = [*caption.notes, *meanings, *rank_notes(ranks, messages)]
    return Table(caption._replace(notes=notes), headings, rows, divisible=bool(board.added))


def markdown(table: Table) -> list[Part]:
    write, caption = Markdown(), table.caption

    def line(cells: Iterable[str], strong: bool = False) -> str:
        texts = map(write.paragraph, cells)
        return f"| {' | '.join(f'**{text}**' if strong and text else text for text in texts)} |"

    above = [
        write.heading(caption.title, 2),
        caption.warning and write.caution(caption.warning),
        write.paragraph(caption.finding),
        f"{line(table.headings)}\n| ---: | :--- |{' ---: |' * (len(table.headings) - 2)}\n",
    ]
    rows, notes = dict(enumerate(table.rows)), write.paragraph(joined(caption.notes))
    pieces: list[str | Rows] = [
        "\n\n".join(filter(None, above)),
        Rows("", {place: line(row.cells, row.strong) + "\n" for place, row in rows.items()}),
        notes and f"\n{notes}\n",
        Rows("\n", {place: write.bullets([row.remark]) + "\n" for place, row in rows.items() if row.remark}),
    ]
    return [Part(pieces, 0, len(rows))]
