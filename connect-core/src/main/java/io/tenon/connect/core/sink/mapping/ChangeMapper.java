package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.WritePolicy;
import io.tenon.connect.core.store.DeleteMarkerStore;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns events into changes, and finds, creates and widens their tables on the way. */
public final class ChangeMapper {
  private static final int MAX_TOPICS = 10_000;

  private final SinkOptions options;
  private final TableCatalog store;
  private final Cache<String, RowAssemblers> byTopic = Caches.bounded(MAX_TOPICS);
  private final Map<String, RowAssemblers> byTable = new HashMap<>();
  private final LogVersions logVersions;
  private final FanOutCheck fanOut = new FanOutCheck();
  private boolean tablesChecked;

  public ChangeMapper(SinkOptions options, TableCatalog store) {
    this.options = options;
    this.store = store;
    logVersions = new LogVersions(options, store);
  }

  /** The writer starts its passes, and stores its cursors. */
  public LogVersions logVersions() {
    return logVersions;
  }

  /** The event's change, or null if it is to be skipped. */
  public @Nullable TableChange read(BufferedRecord event) {
    if (event.deletes) {
      return delete(event);
    }
    RowAssemblers readers = find(event);
    RowAssembler reader = requireNonNull((readers == null ? create(event) : readers).of(event));
    logVersions.assign(event, reader.target());
    TableChange change = reader.change(event, kind(reader.target(), event.maybeWritten));
    if (!reader.missingColumns().isEmpty()) {
      store.addColumns(change.target().table(), List.copyOf(reader.missingColumns()));
      throw new TableChangedException(change.target().table());
    }
    if (event.unwrapped
        && change.kind() == StatementBatch.Kind.UPSERT
        && options.rows().functions().isEmpty()) {
      fanOut.add(change);
    }
    return change;
  }

  /** The table into which the event's row is inserted. Null if it is not, or not yet, in one. */
  public @Nullable Table insertedInto(BufferedRecord event) {
    RowAssemblers readers = event.deletes ? null : find(event);
    RowAssembler reader = readers == null ? null : readers.of(event);
    return reader == null || reader.target().upserts() ? null : reader.target().table();
  }

  public void startBatch() {
    tablesChecked = false;
    fanOut.forget();
  }

  /**
   * A record that seems bad may be right for a table that was altered after we described it. Throws
   * {@link TableChangedException} if one was.
   */
  public void checkTablesOnce() {
    if (!tablesChecked) {
      byTable.values().forEach(readers -> store.checkUnchanged(readers.table()));
      tablesChecked = true;
    }
  }

  public void forget(String table) {
    RowAssemblers readers = byTable.remove(table);
    if (readers != null) {
      byTopic.asMap().values().removeIf(readers::equals);
    }
  }

  private @Nullable TableChange delete(BufferedRecord event) {
    WritePolicy.Deletes deletes = options.mode().of(event.unwrapped, true).deletes();
    if (deletes == WritePolicy.Deletes.REFUSED
        && !event.redundant
        && event.image != BeforeImage.ABSENT) {
      throw new BadRecordException(
          "the record deletes a row, which "
              + (options.insertMode() == SinkOptions.InsertMode.UPDATE
                  ? "insert.mode=update does only with delete.enabled=true"
                  : "pk.mode gives no key to find")
              + "; to skip deletes, set delete.enabled=false");
    }
    RowAssemblers readers = deletes.areApplied() && !event.redundant ? find(event) : null;
    RowAssembler reader = readers == null ? null : readers.of(event);
    if (reader == null) {
      return null;
    }
    logVersions.assign(event, reader.target());
    return reader.delete(event);
  }

  private StatementBatch.Kind kind(TargetTable target, boolean maybeWritten) {
    if (target.upserts()) {
      return options.insertMode() == SinkOptions.InsertMode.UPDATE
          ? StatementBatch.Kind.UPDATE
          : StatementBatch.Kind.UPSERT;
    }
    return maybeWritten || options.rows().ignoresDuplicates()
        ? StatementBatch.Kind.INSERT_IF_ABSENT
        : StatementBatch.Kind.INSERT;
  }

  /** Null if the table does not exist and may be created. */
  private @Nullable RowAssemblers find(BufferedRecord event) {
    RowAssemblers readers = byTopic.getIfPresent(event.route.topic());
    if (readers != null) {
      return readers;
    }
    TableName name = options.router().tableOf(event.route.topic());
    Table table = store.describe(name);
    if (table == null) {
      if (options.autoCreate()) {
        return null;
      }
      throw new MisconfigurationException(
          event.position()
              + ": there is no table "
              + name
              + "; create it, set auto.create=true, or change table.name.format");
    }
    readers =
        byTable.computeIfAbsent(table.name(), same -> new RowAssemblers(table, options, store));
    byTopic.put(event.route.topic(), readers);
    return readers;
  }

  private RowAssemblers create(BufferedRecord event) {
    SinkOptions ofEvent = options;
    if (options.mode().appliesByKey(event.unwrapped, event.deletes)) {
      String obstacle = RowAssemblers.obstacleInNewTable(event, options);
      if (obstacle == null || !RowAssemblers.takesAsPlain(event, options, obstacle)) {
        ofEvent = requireNonNull(options.forEvents(event.hasKey()));
      }
    }
    TableName name = options.router().tableOf(event.route.topic());
    NewTableColumns design = new NewTableColumns(ofEvent, event, requireNonNull(event.row));
    store.create(name, design.columns(), design.key(), ofEvent.upserts());
    RowAssemblers readers = find(event);
    if (readers == null) {
      throw new MisconfigurationException(name + " cannot be found after its creation");
    }
    if (options.remembersDeletes() && store.versions() instanceof DeleteMarkerStore deletes) {
      deletes.forgetDeletes(readers.table());
    }
    return readers;
  }
}
