package io.tenon.connect.core.sink.evolution;

import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.ColumnRenames;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Recognises a schema that may come from a rename. A source logs no rename, so a renamed column
 * looks like one that was dropped and another that was added.
 */
final class RenameDetector {
  private final Table table;
  private final List<Integer> key;
  private final List<MatchedField> fields;
  private final BitSet lost;

  /** The lost columns are those that the source may once have filled, and no field fills now. */
  RenameDetector(Table table, List<Integer> key, List<MatchedField> fields, BitSet lost) {
    this.table = table;
    this.key = key;
    this.fields = fields;
    this.lost = lost;
  }

  /**
   * Throws if a field with no column stands in the place of a lost column.
   *
   * @param ignoresUnknown whether the table is meant to lack columns for some fields. Only a field
   *     between two that it has is then in doubt
   */
  void requireNoDoubt(BufferedRecord record, ColumnRenames renames, boolean ignoresUnknown) {
    List<String> entries = new ArrayList<>();
    List<String> swaps = new ArrayList<>();
    BitSet candidates = (BitSet) lost.clone();
    lost.stream().filter(i -> renames.isDropped(name(i))).forEach(candidates::clear);
    String firstLost = "";
    for (MatchedField field : fields) {
      int column =
          field.column() >= 0 || renames.isDropped(field.name()) || isRepeated(field)
              ? -1
              : formerColumn(field, candidates, ignoresUnknown);
      if (column >= 0) {
        candidates.clear(column);
        String entry = ColumnRenames.entryFor(table.name(), name(column));
        firstLost = entries.isEmpty() ? entry : firstLost;
        entries.add(entry + field.name());
        swaps.add(Names.quote(field.name()) + " in place of " + Names.quote(name(column)));
      }
    }
    if (!entries.isEmpty()) {
      throw new TableInDoubtException(
          table,
          record,
          ("the record has " + String.join(" and ", swaps))
              + (", which " + table.name() + " has. If the source renamed it, add ")
              + (ColumnRenames.OPTION + "=" + String.join(",", entries))
              + " (or the other way round, if this record is from before the rename). If it is"
              + (" another column, add " + ColumnRenames.OPTION + "=" + firstLost),
          null);
    }
  }

  /** A key's field is in the row too. */
  private boolean isRepeated(MatchedField field) {
    return !field.inKey()
        && fields.stream().anyMatch(other -> other.inKey() && other.name().equals(field.name()));
  }

  private int formerColumn(MatchedField gained, BitSet candidates, boolean ignoresUnknown) {
    int lostKey = candidates.stream().filter(key::contains).findFirst().orElse(-1);
    if (lostKey >= 0) {
      return lostKey;
    }
    // A created table has its key first, so key columns say nothing about a place.
    List<MatchedField> kept =
        fields.stream()
            .filter(field -> !field.inKey() && field.column() >= 0 && !key.contains(field.column()))
            .toList();
    int previous = -1;
    int next = Integer.MAX_VALUE;
    boolean ordered = gained.schema() != null;
    for (int i = 0; i < kept.size(); i++) {
      MatchedField field = kept.get(i);
      ordered &= i == 0 || kept.get(i - 1).column() < field.column();
      if (field.index() < gained.index()) {
        previous = field.column();
      } else {
        next = Math.min(next, field.column());
      }
    }
    int between = candidates.nextSetBit(previous + 1);
    boolean inPlace = ordered && between >= 0 && between < next;
    boolean appended = ordered && next == Integer.MAX_VALUE;
    if (ignoresUnknown) {
      return inPlace && !appended ? between : -1;
    }
    // Where the table's order is not the source's, any lost column may be the one.
    return inPlace ? between : appended ? -1 : candidates.nextSetBit(0);
  }

  private String name(int column) {
    return table.columns().get(column).name();
  }
}
