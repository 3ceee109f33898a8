package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.KeylessEvent;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.evolution.DroppedColumns;
import io.tenon.connect.core.sink.evolution.SourceDefaults;
import io.tenon.connect.core.sink.evolution.TableInDoubtException;
import io.tenon.connect.core.sink.mapping.Redeliveries.Action;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.RowShape;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.value.SqlType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Maps the change events of a source table with no key, whose rows form a multiset. A create adds a
 * row, a delete removes one row that equals its {@code before}, and an update does both. A delete's
 * shape has the columns to compare. If it has none, the delete removes every row.
 */
final class KeylessMapper {
  private final SinkOptions options;
  private final TableCatalog store;
  private final Redeliveries redeliveries;

  private final DroppedColumns dropped;

  KeylessMapper(
      SinkOptions options, TableCatalog store, Redeliveries redeliveries, DroppedColumns dropped) {
    this.options = options.forRowsWithNoKey();
    this.store = store;
    this.redeliveries = redeliveries;
    this.dropped = dropped;
  }

  void create(TableName name, BufferedRecord record) {
    List<NewColumn> columns =
        new ArrayList<>(
            SourceDefaults.forNewTable(
                new NewTableColumns(options, record, requireNonNull(record.row)).columns(),
                List.of(),
                record,
                options,
                1));
    if (options.upserts()) {
      columns.add(new NewColumn(Table.ROW_ID, SqlType.DECIMAL, false, false, null, false));
    }
    store.create(
        name, columns, options.upserts() ? List.of(Table.ROW_ID) : List.of(), options.upserts());
  }

  /** As {@link ChangeMapper#map}. */
  boolean map(BufferedRecord record, RowAssembler assembler, Consumer<TableChange> changes) {
    KeylessEvent event = requireNonNull(record.keyless());
    if (record.deletes && isSkipped(record)) {
      return false;
    }
    Table table = assembler.target().table();
    if (options.replay().enabled() && options.upserts()) {
      throw new BadRecordException(
          table.name()
              + " has no key but the version, which a dead letter shares with another row; truncate"
              + " the table, and take a new snapshot");
    }
    requireOrder(record, event, table);
    TableChange insert = record.deletes ? null : insertOf(record, assembler);
    TableChange delete =
        record.image() == BeforeImage.ABSENT
            ? null
            : deleteOf(formerRow(record, event, table), record, assembler);
    if (insert != null) {
      dropped.follow(record, table);
    }
    // A bad record must not move the cursor, or it would be skipped once its cause has been fixed.
    Action action = actionFor(record, table);
    if (action == Action.SKIP) {
      return false;
    } else if (action == Action.REPLACE_ROWS && insert != null) {
      delete = delete(insert, record, new BitSet());
    }
    if (delete != null) {
      changes.accept(delete);
    }
    if (insert != null) {
      changes.accept(insert);
    }
    return true;
  }

  /**
   * Kafka spreads events with no key over a topic's partitions. A change may then precede its row,
   * and an event that Debezium sends again may go to another partition than the first time, where
   * no cursor knows it. Creates with no position in a log have no cursor anyway, and pass.
   */
  private void requireOrder(BufferedRecord record, KeylessEvent event, Table table) {
    if (!event.inOrder()
        && (event.former() != null || (record.delivery() != null && !options.replay().enabled()))) {
      throw new TableInDoubtException(
          table,
          record,
          table.name()
              + " has no key, and its topic has several partitions. Its events are spread over them"
              + " in no order, and those that Debezium sends again after a crash would be doubled."
              + " Set topic.creation.default.partitions=1 on Debezium, or message.key.columns if"
              + " some columns are unique. Then delete the topic, drop the table and take a new"
              + " snapshot"
              + RowAssemblers.OR_INSERT);
    }
  }

  /** Moves the cursor. Events that are spread over several partitions have none. */
  Action actionFor(BufferedRecord record, Table table) {
    return requireNonNull(record.keyless()).inOrder()
        ? redeliveries.ofKeyless(record, table, appliesRereads())
        : Action.APPLY;
  }

  /** A tombstone with no key names no row. */
  private boolean isSkipped(BufferedRecord delete) {
    return !delete.isChangeEvent() || delete.isDeleteOfNoRow() || !options.deletes();
  }

  /** Offsets that are stored with the rows are read again only after the user has moved them. */
  private boolean appliesRereads() {
    return !options.upserts() && options.exactlyOnce();
  }

  private static BufferedRecord formerRow(BufferedRecord record, KeylessEvent event, Table table) {
    BufferedRecord former = event.former();
    if (former == null) {
      throw new BadRecordException(
          table.name()
              + " has no key, so an update or a delete must carry the whole old row; on the source,"
              + " run ALTER TABLE ... REPLICA IDENTITY FULL in PostgreSQL, or set"
              + " binlog_row_image=FULL in MySQL");
    }
    former.kafkaVersion = record.kafkaVersion;
    return former;
  }

  /** The old row is assembled as a new one would be, so it equals the row that was stored. */
  private TableChange deleteOf(
      BufferedRecord former, BufferedRecord record, RowAssembler assembler) {
    TableChange asInserted = insertOf(former, assembler);
    return delete(asInserted, record, assembler.mentionedColumns());
  }

  private static TableChange delete(TableChange like, BufferedRecord record, BitSet compared) {
    RowShape shape = new RowShape(compared, new BitSet(), new BitSet(), new BitSet());
    return new TableChange(
        like.assembler(),
        record,
        StatementBatch.Kind.DELETE,
        shape,
        like.key(),
        like.version(),
        like.row());
  }

  private TableChange insertOf(BufferedRecord row, RowAssembler assembler) {
    TableChange change =
        assembler.evolveAndChange(
            row,
            options.upserts() ? StatementBatch.Kind.UPSERT : StatementBatch.Kind.INSERT,
            store);
    if (change.needsEarlierRow()) {
      throw new BadRecordException(UnavailableValue.PROBLEM);
    }
    return change;
  }
}
