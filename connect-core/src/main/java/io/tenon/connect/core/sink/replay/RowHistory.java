package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.version.SortableVersion;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one row that are in its table. Of the changes that overwrite the same columns it
 * keeps only the last, so a busy row takes no more room than a quiet one.
 */
final class RowHistory {
  private final Map<Likeness, Landed> latest = new HashMap<>();

  /**
   * A change that is in the table.
   *
   * @param overwritten the columns that keep nothing of an earlier change
   */
  private record Landed(Place place, TableChange change, BitSet overwritten) {}

  /**
   * What makes an earlier change redundant.
   *
   * @param certain false if the first connector may not have written the change yet
   */
  private record Likeness(int partition, boolean deletes, BitSet overwritten, boolean certain) {}

  /**
   * What is left to write of a dead letter's change.
   *
   * @param doubt why these changes may give a wrong row, or null if they give the right one
   * @param premature whether nothing can be decided until the first connector has committed further
   */
  record Remainder(List<TableChange> changes, @Nullable String doubt, boolean premature) {
    static final Remainder NOTHING = new Remainder(List.of(), null, false);
    static final Remainder PREMATURE = new Remainder(List.of(), null, true);

    static Remainder of(TableChange change) {
      return new Remainder(List.of(change), null, false);
    }
  }

  void add(Place place, TableChange change, boolean certain) {
    BitSet overwritten = overwrittenBy(change);
    latest.merge(
        new Likeness(place.partition(), deletes(change), overwritten, certain),
        new Landed(place, change, overwritten),
        (held, added) -> held.place.isAfter(added.place) ? held : added);
  }

  /**
   * The changes that make the row what it would be, had this change been written in its turn.
   *
   * @param ordersByField whether a field's value orders the changes, whatever their positions
   */
  Remainder remainderOf(Place place, TableChange dead, boolean ordersByField) {
    List<Landed> later = new ArrayList<>();
    boolean mayHaveCopied = false;
    for (Map.Entry<Likeness, Landed> entry : latest.entrySet()) {
      Landed landed = entry.getValue();
      if (!landed.place.isAfter(place)
          || (ordersByField && isLower(landed.change.version(), dead.version()))) {
        continue;
      }
      if (entry.getKey().certain || landed.place.partition() != place.partition()) {
        later.add(landed);
      } else {
        // This change outranks the dead letter whenever it is written, but it may have taken an
        // unchanged value from the row before the dead letter.
        mayHaveCopied |= landed.change.shape().unchanged().intersects(dead.shape().written());
      }
    }
    if (later.stream().anyMatch(each -> deletes(each.change))) {
      return Remainder.NOTHING;
    }
    Remainder rest = later.isEmpty() ? Remainder.of(dead) : overtaken(dead, later);
    return mayHaveCopied && !rest.changes.isEmpty() ? Remainder.PREMATURE : rest;
  }

  private static Remainder overtaken(TableChange dead, List<Landed> later) {
    later.sort(
        later.stream().map(each -> each.place.partition()).distinct().count() == 1
            ? Comparator.comparingLong(each -> each.place.offset())
            : Comparator.comparingLong(each -> each.place.timestamp()));
    if (dead.target().versioning() != null) {
      return deletes(dead) ? Remainder.NOTHING : afterWholeRows(dead, later);
    }
    BitSet overwritten = new BitSet();
    later.forEach(each -> overwritten.or(each.overwritten));
    return deletes(dead)
        ? afterDelete(dead, later, overwritten)
        : afterWrite(dead, later, overwritten);
  }

  /**
   * Where each change replaces the whole row, only a value that all the later changes have left out
   * as unchanged is still the dead letter's. The last of them is then written again with that
   * value.
   */
  private static Remainder afterWholeRows(TableChange dead, List<Landed> later) {
    BitSet carried = (BitSet) dead.shape().written().clone();
    later.forEach(each -> carried.and(each.change.shape().unchanged()));
    if (carried.isEmpty()) {
      return Remainder.NOTHING;
    }
    TableChange last = later.get(later.size() - 1).change;
    @Nullable Object[] row = last.row();
    @Nullable Object[] own = dead.row();
    carried.stream().forEach(column -> row[column] = own[column]);
    // A dead letter's version from Kafka is at least that of every written record.
    Object version = dead.record().version() == null ? dead.version() : last.version();
    row[dead.target().versionColumn().index()] = version;
    BitSet unchanged = without(last.shape().unchanged(), carried);
    carried.or(last.shape().written());
    RowShape shape =
        new RowShape(carried, last.shape().nulled(), unchanged, last.shape().keptIfNull());
    return Remainder.of(
        new TableChange(
            dead.assembler(), dead.record(), dead.kind(), shape, dead.key(), version, row));
  }

  /** Keeps the columns that no later change has overwritten. */
  private static Remainder afterWrite(TableChange dead, List<Landed> later, BitSet overwritten) {
    TargetTable target = dead.target();
    BitSet kept = identifying(target);
    overwritten.andNot(kept);
    BitSet written = without(dead.shape().written(), overwritten);
    BitSet nulled = without(dead.shape().nulled(), overwritten);
    if (without(written, kept).isEmpty() && nulled.isEmpty()) {
      return Remainder.NOTHING;
    }
    BitSet unchanged = without(dead.shape().unchanged(), overwritten);
    @Nullable Object[] row = dead.row();
    // The stored row has a later version, under which the database would ignore this change.
    Object version = later.get(later.size() - 1).change.version();
    if (version != null) {
      row[target.versionColumn().index()] = version;
    }
    RowShape shape = new RowShape(written, nulled, unchanged, dead.shape().keptIfNull());
    return new Remainder(
        List.of(
            new TableChange(
                dead.assembler(), dead.record(), dead.kind(), shape, dead.key(), version, row)),
        doubtOnFirstValues(target, row, later),
        false);
  }

  /**
   * The later changes would have made a new row. Unless they have set all its columns, the stored
   * row still has values from before the delete.
   */
  private static Remainder afterDelete(TableChange dead, List<Landed> later, BitSet overwritten) {
    Table table = dead.target().table();
    boolean whole =
        later.stream()
                .anyMatch(
                    each ->
                        each.change.record().isChangeEvent()
                            && each.change.shape().unchanged().isEmpty())
            || IntStream.range(0, table.columns().size())
                .allMatch(
                    column -> overwritten.get(column) || table.columns().get(column).computed());
    if (whole) {
      return Remainder.NOTHING;
    }
    return new Remainder(
        Stream.concat(Stream.of(dead), later.stream().map(Landed::change)).toList(),
        table.relatedTables().isEmpty()
            ? null
            : "its row would be deleted and written again from later changes, and a foreign key of "
                + table.name()
                + " could then delete other rows",
        false);
  }

  /** The table does not tell whether a stored first value is from before the dead letter. */
  private static @Nullable String doubtOnFirstValues(
      TargetTable target, @Nullable Object[] row, List<Landed> later) {
    for (Map.Entry<Integer, MergeFunction> merge : target.mergeSpec().functions().entrySet()) {
      int column = merge.getKey();
      if (merge.getValue() == MergeFunction.FIRST
          && row[column] != null
          && later.stream().anyMatch(each -> each.change.shape().written().get(column))) {
        return "a later record may have given "
            + Names.quote(target.table().columns().get(column).name())
            + " its first value";
      }
    }
    return null;
  }

  /** A sum, a count, a minimum and a maximum take their values in any order. */
  private static BitSet overwrittenBy(TableChange change) {
    BitSet overwritten = (BitSet) change.shape().written().clone();
    overwritten.or(change.shape().nulled());
    Map<Integer, MergeFunction> functions = change.target().mergeSpec().functions();
    if (!functions.isEmpty()) {
      @Nullable Object[] row = change.row();
      functions.forEach(
          (column, function) -> {
            if (function != MergeFunction.LAST
                && (function != MergeFunction.LAST_NON_NULL || row[column] == null)) {
              overwritten.clear(column);
            }
          });
    }
    return overwritten;
  }

  /** The key's columns and the version's. */
  private static BitSet identifying(TargetTable target) {
    BitSet columns = new BitSet();
    target.key().forEach(columns::set);
    if (target.mergeSpec().version() >= 0) {
      columns.set(target.mergeSpec().version());
    }
    return columns;
  }

  private static BitSet without(BitSet columns, BitSet others) {
    BitSet rest = (BitSet) columns.clone();
    rest.andNot(others);
    return rest;
  }

  private static boolean isLower(@Nullable Object version, @Nullable Object other) {
    return SortableVersion.isLower(SortableVersion.of(version), SortableVersion.of(other));
  }

  private static boolean deletes(TableChange change) {
    return change.kind() == StatementBatch.Kind.DELETE;
  }
}
