package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.Route;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.SourceTopics;
import io.tenon.connect.core.sink.config.TableResolver;
import io.tenon.connect.core.sink.config.TruncateMode;
import io.tenon.connect.core.sink.config.WritePolicy;
import io.tenon.connect.core.sink.evolution.DroppedColumns;
import io.tenon.connect.core.sink.evolution.SourceDefaults;
import io.tenon.connect.core.sink.evolution.TableEvolution;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.version.DeliveryCursor;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Maps buffered records to changes of their tables. On the way it describes the tables, creates
 * them and alters them. For use by the writer thread.
 */
public final class ChangeMapper {
  private static final int MAX_TOPICS = 10_000;

  private final SinkOptions options;
  private final TableCatalog store;
  private final RowStamper.Factory stampers;
  private final TableResolver<RuntimeException> resolver;
  private final SourceTopics topics;
  private final TruncateCheck truncates;
  private final Cache<String, RowAssemblers> byTopic = Caches.bounded(MAX_TOPICS);
  private final Map<String, RowAssemblers> byTable = new HashMap<>();
  private final LogVersions logVersions;
  private final DroppedColumns dropped;
  private final KeylessMapper keyless;
  private final FanOutCheck fanOut = new FanOutCheck();
  private boolean tablesChecked;
  private String lastTopic = "";
  private @Nullable RowAssemblers lastAssemblers;
  private BiConsumer<String, Table> tableListener = (topic, table) -> {};

  public ChangeMapper(
      SinkOptions options,
      TableCatalog store,
      RowStamper.Factory stampers,
      SourceTopics topics,
      Clock clock) {
    this.topics = topics;
    resolver = new TableResolver<>(options, store);
    truncates = new TruncateCheck(options, topics, resolver);
    this.stampers = stampers;
    this.options = options;
    this.store = store;
    dropped = new DroppedColumns(options, store);
    logVersions = new LogVersions(options, store, clock);
    keyless = new KeylessMapper(options, store, logVersions.redeliveries, dropped);
  }

  /**
   * The writer starts an attempt for each try, and stores the cursors that the attempt has moved.
   */
  public LogVersions logVersions() {
    return logVersions;
  }

  /**
   * Passes the record's change to the consumer. If an update has changed the row's key, the delete
   * of the former row goes first. Returns false if the record is to be skipped.
   */
  public boolean map(BufferedRecord record, Consumer<TableChange> changes) {
    RowAssembler byRow =
        record.keyless() == null || record.truncated() != null ? null : keylessAssembler(record);
    if (byRow != null) {
      return keyless.map(record, byRow, changes);
    }
    TableChange change = changeOf(record);
    if (change == null) {
      return false;
    }
    TableChange retraction = change.assembler().retraction(change);
    if (retraction != null) {
      changes.accept(retraction);
    }
    changes.accept(change);
    return true;
  }

  /** Returns null if the table has a key, or does not exist and the record has no row for it. */
  private @Nullable RowAssembler keylessAssembler(BufferedRecord record) {
    RowAssemblers assemblers = find(record);
    if (assemblers == null && !record.deletes) {
      keyless.create(nameOf(record.route), record);
      assemblers = find(record);
    }
    return assemblers == null ? null : assemblers.keyless();
  }

  private @Nullable TableChange changeOf(BufferedRecord record) {
    if (record.deletes) {
      return record.truncated() == null ? delete(record) : truncate(record);
    }
    RowAssemblers assemblers = find(record);
    RowAssembler assembler =
        requireNonNull((assemblers == null ? create(record) : assemblers).of(record));
    logVersions.assign(record, assembler.target());
    TableChange change =
        assembler.evolveAndChange(
            record,
            kind(assembler.target(), record.state() == BufferedRecord.State.IN_DOUBT),
            store);
    dropped.follow(record, assembler.target().table());
    if (record.isChangeEvent()
        && change.kind() == StatementBatch.Kind.UPSERT
        && options.rows().functions().isEmpty()) {
      fanOut.add(change);
    }
    return (change.needsEarlierRow() && mayFollowItsDelete(change)) ? change.ifRowExists() : change;
  }

  /**
   * Whether an update may be a copy that comes after its row's delete. Cursors that are stored
   * after their rows may be ahead of Kafka's offsets, so such a copy can also be read again.
   */
  private boolean mayFollowItsDelete(TableChange update) {
    DeliveryCursor.Verdict verdict =
        logVersions.redeliveries.ofUpdate(update.record(), update.target().table());
    return verdict == DeliveryCursor.Verdict.REDELIVERED
        || (verdict == DeliveryCursor.Verdict.REREAD && options.store().deletesByAppending());
  }

  /**
   * The table into which the record's row is inserted. Returns null for an upsert, a delete, or a
   * table that does not exist yet.
   */
  public @Nullable Table insertedInto(BufferedRecord record) {
    RowAssemblers assemblers = record.deletes ? null : find(record);
    boolean none = assemblers == null || (record.keyless() != null && assemblers.keyless() != null);
    RowAssembler assembler = none ? null : requireNonNull(assemblers).of(record);
    return assembler == null || assembler.target().upserts() ? null : assembler.target().table();
  }

  /**
   * The record's table. Returns null if the record writes nothing, or the table does not exist yet.
   */
  public @Nullable Table tableOf(BufferedRecord record) {
    boolean skipped =
        record.truncated() != null
            ? options.truncates() == TruncateMode.SKIPPED
            : record.deletes
                && (record.redundant()
                    || !options.policy().of(record.isChangeEvent(), true).deletes().areApplied());
    RowAssemblers assemblers = skipped ? null : find(record);
    return assemblers == null ? null : assemblers.table();
  }

  /** The listener is given each topic with its table, whenever that has been described. */
  public void onTableFound(BiConsumer<String, Table> listener) {
    tableListener = listener;
  }

  public void startBatch() {
    tablesChecked = false;
    fanOut.forget();
  }

  /**
   * A record that seems bad may be right for a table that was altered after it was described.
   * Throws {@link TableChangedException} if any table was altered. It checks once for each batch.
   */
  public void checkTablesOnce() {
    if (!tablesChecked) {
      byTable.values().forEach(assemblers -> store.checkUnchanged(assemblers.table()));
      tablesChecked = true;
    }
  }

  public void invalidate(String table) {
    RowAssemblers assemblers = byTable.remove(table);
    lastAssemblers = null;
    if (assemblers != null) {
      byTopic.asMap().values().removeIf(assemblers::equals);
    }
  }

  private @Nullable TableChange delete(BufferedRecord record) {
    WritePolicy.Deletes deletes = options.policy().of(record.isChangeEvent(), true).deletes();
    if (deletes == WritePolicy.Deletes.REFUSED
        && !record.redundant()
        && record.image() != BeforeImage.ABSENT) {
      throw new BadRecordException(
          "the record deletes a row, which "
              + (options.insertMode() == SinkOptions.InsertMode.UPDATE
                  ? "insert.mode=update does only with delete.enabled=true"
                  : "pk.mode gives no key to find")
              + "; to skip deletes, set delete.enabled=false");
    }
    RowAssemblers assemblers = deletes.areApplied() && !record.redundant() ? find(record) : null;
    RowAssembler assembler = assemblers == null ? null : assemblers.of(record);
    if (assembler == null) {
      return null;
    }
    logVersions.assign(record, assembler.target());
    TableEvolution evolution = assembler.target().evolution();
    evolution.prepare(record, store);
    TableChange change;
    try {
      change = assembler.delete(record);
    } catch (BadRecordException e) {
      throw evolution.cure(e, record, store);
    }
    if (change != null && !record.ofFilteredRow()) {
      evolution.watchOldRows(record, assembler.lastRow(), store);
    }
    return change;
  }

  private @Nullable TableChange truncate(BufferedRecord record) {
    RowAssemblers assemblers = options.truncates() == TruncateMode.SKIPPED ? null : find(record);
    if (assemblers == null) {
      return null;
    }
    RowAssembler byRow = record.keyless() == null ? null : assemblers.keyless();
    RowAssembler assembler = byRow == null ? assemblers.ofTruncates() : byRow;
    truncates.require(record, nameOf(record.route), assembler.target());
    if (byRow != null) {
      return keyless.actionFor(record, assemblers.table()) == Redeliveries.Action.SKIP
          ? null
          : byRow.truncate(record);
    }
    logVersions.assign(record, assembler.target());
    return assembler.truncate(record);
  }

  private StatementBatch.Kind kind(TargetTable target, boolean inDoubt) {
    if (target.upserts()) {
      return options.insertMode() == SinkOptions.InsertMode.UPDATE
          ? StatementBatch.Kind.UPDATE
          : StatementBatch.Kind.UPSERT;
    }
    return inDoubt || options.rows().ignoresDuplicates()
        ? StatementBatch.Kind.INSERT_IF_ABSENT
        : StatementBatch.Kind.INSERT;
  }

  /** Null if the table does not exist and may be created. */
  private @Nullable RowAssemblers find(BufferedRecord record) {
    if (lastAssemblers == null || !lastTopic.equals(record.route.topic())) {
      lastTopic = record.route.topic();
      lastAssemblers = byTopic.getIfPresent(lastTopic);
    }
    if (lastAssemblers != null) {
      return lastAssemblers;
    }
    TableName name = nameOf(record.route);
    Table table = store.describe(name);
    if (!record.route.isRenamed()) {
      resolver.requireBeyondDoubt(record.route.topic(), name, table, topics.get());
    }
    if (table == null) {
      if (options.autoCreate()) {
        return null;
      }
      throw new MisconfigurationException(
          record.position()
              + ": there is no table "
              + name
              + "; create it, set auto.create=true, or change table.name.format");
    }
    RowAssemblers assemblers =
        byTable.computeIfAbsent(
            table.name(), same -> new RowAssemblers(table, options, store, stampers, topics));
    byTopic.put(record.route.topic(), assemblers);
    tableListener.accept(record.route.topic(), table);
    return assemblers;
  }

  /**
   * A topic that a transform has given is never shortened, because no task can know which other
   * topics the transform gives.
   */
  private TableName nameOf(Route route) {
    return route.isRenamed()
        ? options.router().tableOf(route.topic())
        : resolver.tableOf(route.topic());
  }

  private RowAssemblers create(BufferedRecord record) {
    SinkOptions ofEvent = options;
    if (options.policy().appliesByKey(record.isChangeEvent(), record.deletes)) {
      String obstacle = RowAssemblers.obstacleInNewTable(record, options);
      if (obstacle == null || !RowAssemblers.takesAsPlain(record, options, obstacle)) {
        ofEvent = requireNonNull(options.forEvents(record.hasKey()));
      }
    }
    TableName name = nameOf(record.route);
    NewTableColumns newTable = new NewTableColumns(ofEvent, record, requireNonNull(record.row));
    store.create(
        name,
        SourceDefaults.forNewTable(
            newTable.columns(),
            newTable.key(),
            record,
            options,
            topics.partitionsWhenAssigned(record.route.source().topic())),
        newTable.key(),
        ofEvent.upserts());
    RowAssemblers assemblers = find(record);
    if (assemblers == null) {
      throw new MisconfigurationException(name + " cannot be found after its creation");
    }
    if (options.remembersDeletes() && store.versions() instanceof DeleteMarkerStore deletes) {
      deletes.forgetDeletes(assemblers.table());
    }
    return assemblers;
  }
}
