package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Table;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The assemblers of one table. If {@code insert.mode} is not stated, the table has one for each
 * {@link io.tenon.connect.core.sink.config.WritePolicy} that its records need. Whether the table
 * can be written by key is checked only when a record needs that.
 */
final class RowAssemblers {
  /** The end of a message about a change that cannot be applied by key. */
  static final String OR_INSERT =
      "; to add the row of every event and skip deletes, set insert.mode=insert";

  private static final String NO_KEY = "pk.mode gives no key by which to find a row";

  private final Table table;
  private final SinkOptions options;
  private final TableCatalog store;
  private final RowStamper.Factory stampers;
  private final SourceTopics topics;
  private final boolean isForEnvelopes;
  private final boolean takesWholeRows;
  private @Nullable RowAssembler plain;
  private @Nullable RowAssembler keyless;

  /** By whether a record has a key. */
  private final Map<Boolean, ByKey> byKey = new HashMap<>();

  /** The assembler, or else the reason why the table cannot be written by key. */
  private record ByKey(@Nullable RowAssembler assembler, String obstacle) {}

  RowAssemblers(
      Table table,
      SinkOptions options,
      TableCatalog store,
      RowStamper.Factory stampers,
      SourceTopics topics) {
    this.topics = topics;
    this.stampers = stampers;
    this.table = table;
    this.options = options;
    this.store = store;
    isForEnvelopes = Envelope.fitsColumns(table.columnNames());
    takesWholeRows =
        !isForEnvelopes
            && (options.store().deletesByAppending()
                ? table.rowId() >= 0
                : table.primaryKey().isEmpty());
  }

  Table table() {
    return table;
  }

  /** The assembler for change events with no key, or null if the table has a key of its own. */
  @Nullable RowAssembler keyless() {
    if (keyless == null && takesWholeRows) {
      // Where rows are changed in place, such a table has no column that the sink fills.
      keyless =
          new RowAssembler(
              table,
              options.forRowsWithNoKey(),
              table.rowId() >= 0 ? stampers : (target, unused) -> (record, row, mentioned) -> {},
              topics);
    }
    return keyless;
  }

  private RowAssembler plain() {
    if (table.rowId() >= 0) {
      throw new MisconfigurationException(
          table.name()
              + " is ordered by "
              + Table.ROW_ID
              + ", so it takes only the change events of a source table with no key; send other"
              + " records to another table");
    } else if (plain == null) {
      plain = new RowAssembler(table, options, stampers, topics);
    }
    return plain;
  }

  /** Returns null if the record is to be skipped. */
  @Nullable RowAssembler of(BufferedRecord record) {
    if (isForEnvelopes && record.isChangeEvent() && !hasEnvelopeFields(record)) {
      throw new MisconfigurationException(
          table.name()
              + " has the columns of a change event itself; set "
              + SinkOptions.UNWRAP
              + "=false to fill them");
    } else if (!options.policy().appliesByKey(record.isChangeEvent(), record.deletes)) {
      return plain();
    }
    ByKey found = byKey.computeIfAbsent(record.hasKey(), this::plan);
    if (found.assembler != null) {
      return found.assembler;
    }
    return takesAsPlain(record, options, found.obstacle) ? plain() : null;
  }

  /**
   * Decides what becomes of a change event that cannot be applied by key. Returns true to insert
   * its row and false to skip it, or throws. Only the rows of a source table with no key can be
   * meant for inserting.
   */
  static boolean takesAsPlain(BufferedRecord record, SinkOptions options, String obstacle) {
    boolean keyless = !record.hasKey() || options.forEvents(true) == null;
    if (record.image() == BeforeImage.ABSENT && (keyless || record.deletes)) {
      return !record.deletes;
    } else if (keyless || record.deletes) {
      throw new BadRecordException(
          "the "
              + (record.deletes ? "delete" : "update")
              + " cannot be applied: "
              + obstacle
              + OR_INSERT);
    }
    throw new MisconfigurationException(
        "a change event is applied by its key, but " + obstacle + OR_INSERT);
  }

  /** Why a new table could not be written by the record's key, or null if it could. */
  static @Nullable String obstacleInNewTable(BufferedRecord record, SinkOptions options) {
    SinkOptions ofEvent = options.forEvents(record.hasKey());
    try {
      if (ofEvent == null) {
        return NO_KEY;
      }
      TableKeys.checkForNewTable(ofEvent);
      return null;
    } catch (MisconfigurationException e) {
      return e.getMessage();
    }
  }

  /** A truncate has no key, and removes the rows that were written by key and the others alike. */
  RowAssembler ofTruncates() {
    return requireNonNullElse(byKey.computeIfAbsent(true, this::plan).assembler, plain());
  }

  private ByKey plan(boolean hasKey) {
    SinkOptions ofEvents = options.forEvents(hasKey);
    if (ofEvents == null) {
      return new ByKey(null, NO_KEY);
    }
    try {
      store.requireUpserts(table);
      return new ByKey(new RowAssembler(table, ofEvents, stampers, topics), "");
    } catch (MisconfigurationException e) {
      return new ByKey(null, requireNonNull(e.getMessage()));
    }
  }

  /** The source table may itself have columns named op and after, which a delete need not show. */
  private boolean hasEnvelopeFields(BufferedRecord record) {
    RecordSchema row = record.row;
    return row == null
        ? !table.primaryKey().isEmpty()
        : row.names.stream().anyMatch(Envelope.AFTER::equalsIgnoreCase);
  }
}
