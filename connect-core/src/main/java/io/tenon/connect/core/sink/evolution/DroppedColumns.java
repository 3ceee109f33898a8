package io.tenon.connect.core.sink.evolution;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.buffer.Route;
import io.tenon.connect.core.sink.config.ColumnRenames;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Notes in a column's comment that the source has dropped the column, so that no task takes a later
 * addition for its rename. A schema that lacks a column proves nothing, since it may be older than
 * the column. The proof is a record without the column after one with it, in the same partition.
 * For use by the writer thread.
 */
public final class DroppedColumns {

  /** Users' tables store this text, so it must not change. */
  private static final String COMMENT = "Dropped in the source (Tenon Connect, format 1)";

  private static final int MAX_PARTITIONS = 10_000;

  private final SinkOptions options;
  private final TableCatalog store;
  private final Cache<Route, FieldHistory> latest = Caches.bounded(MAX_PARTITIONS);
  private @Nullable Route lastRoute;
  private @Nullable RecordSchema lastRow;

  /**
   * The fields that a partition's rows have had since an offset.
   *
   * @param gone the fields that it has ever lost. Each counts once, so that sources which share a
   *     partition and differ in a column do not alter the table with every record
   */
  private record FieldHistory(List<String> names, long since, Set<String> gone) {}

  public DroppedColumns(SinkOptions options, TableCatalog store) {
    this.options = options;
    this.store = store;
  }

  static boolean isNoted(ColumnDefinitions definitions, int column) {
    return COMMENT.equals(definitions.comment(column));
  }

  /**
   * Takes each record that has a column for all of its fields. Throws {@link TableChangedException}
   * after it has altered a comment.
   */
  public void follow(BufferedRecord record, Table table) {
    RecordSchema row = record.row;
    // A replay's records are old, and would undo the notes that newer ones have made.
    if (!options.autoEvolve()
        || options.replay().enabled()
        || row == null
        || (row.equals(lastRow) && record.route.equals(lastRoute))) {
      return;
    }
    if (SourceDefaults.isSourceRow(record, options)
        && !row.names.isEmpty()
        && RecordSchema.isTyped(row.schemas.get(0))) {
      follow(record, row.names, table);
    }
    lastRow = row;
    lastRoute = record.route;
  }

  private void follow(BufferedRecord record, List<String> names, Table table) {
    FieldHistory before = latest.getIfPresent(record.route);
    // A batch starts over after each alteration, and its earlier records then come again.
    if (before != null && (record.offset <= before.since || before.names.equals(names))) {
      return;
    }
    Set<String> gone = new HashSet<>(before == null ? Set.of() : before.gone);
    List<String> lost = new ArrayList<>(before == null ? List.of() : before.names);
    lost.removeIf(name -> names.contains(name) || gone.contains(name));
    updateComments(table, names, lost);
    gone.addAll(lost);
    latest.put(record.route, new FieldHistory(names, record.offset, gone));
  }

  private void updateComments(Table table, List<String> present, List<String> lost) {
    ColumnDefinitions definitions = store.definitions(table);
    List<Integer> filled = columnsOf(present, present, table);
    for (int column : filled) {
      if (isNoted(definitions, column)) {
        ColumnComments.set(store, table, column, "");
      }
    }
    for (int column : columnsOf(lost, present, table)) {
      // A comment of the table's owner stays.
      String comment = definitions.comment(column);
      if (!filled.contains(column) && ("".equals(comment) || OldValueNote.parse(comment) != null)) {
        ColumnComments.set(store, table, column, COMMENT);
      }
    }
  }

  private List<Integer> columnsOf(List<String> fields, List<String> row, Table table) {
    ColumnRenames renames = options.renames().of(table.name());
    List<String> columns = table.columnNames();
    return fields.stream()
        .map(field -> renames.columnOf(field, row, columns))
        .filter(column -> column >= 0)
        .toList();
  }
}
