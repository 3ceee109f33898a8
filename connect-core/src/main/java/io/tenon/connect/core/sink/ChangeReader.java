package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.changelog.BeforeImage;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.DeleteStore;
import io.tenon.connect.core.table.Step;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableCatalog;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.table.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns events into changes, and finds, creates and widens their tables on the way. */
final class ChangeReader {
  private static final int MAX_TOPICS = 10_000;

  private final SinkOptions options;
  private final TableCatalog store;
  private final Map<String, TableReaders> byTopic = new HashMap<>();
  private final Map<String, TableReaders> byTable = new HashMap<>();
  private final LogVersions logVersions;
  private final FanOutCheck fanOut = new FanOutCheck();
  private boolean tablesChecked;

  ChangeReader(SinkOptions options, TableCatalog store) {
    this.options = options;
    this.store = store;
    logVersions = new LogVersions(options, store);
  }

  /** The writer starts its passes, and stores its cursors. */
  LogVersions logVersions() {
    return logVersions;
  }

  /** The event's change, or null if it is to be skipped. */
  @Nullable Change read(Event event) {
    if (event.deletes) {
      return delete(event);
    }
    TableReaders readers = find(event);
    RowReader reader = requireNonNull((readers == null ? create(event) : readers).of(event));
    logVersions.assign(event, reader.target());
    Change change = reader.change(event, kind(reader.target(), event.maybeWritten));
    if (!reader.missingColumns().isEmpty()) {
      store.addColumns(change.target().table(), List.copyOf(reader.missingColumns()));
      throw new TableChangedException(change.target().table());
    }
    if (event.unwrapped
        && change.kind() == Step.Kind.UPSERT
        && options.rows().functions().isEmpty()) {
      fanOut.add(change);
    }
    return change;
  }

  /** The table into which the event's row is inserted. Null if it is not, or not yet, in one. */
  @Nullable Table insertedInto(Event event) {
    TableReaders readers = event.deletes ? null : find(event);
    RowReader reader = readers == null ? null : readers.of(event);
    return reader == null || reader.target().upserts() ? null : reader.target().table();
  }

  void startBatch() {
    tablesChecked = false;
    fanOut.forget();
  }

  /**
   * A record that seems bad may be right for a table that was altered after we described it. Throws
   * {@link TableChangedException} if one was.
   */
  void checkTablesOnce() {
    if (!tablesChecked) {
      byTable.values().forEach(readers -> store.checkUnchanged(readers.table()));
      tablesChecked = true;
    }
  }

  void forget(String table) {
    TableReaders readers = byTable.remove(table);
    if (readers != null) {
      byTopic.values().removeIf(readers::equals);
    }
  }

  private @Nullable Change delete(Event event) {
    WriteMode.Deletes deletes = options.mode().of(event.unwrapped, true).deletes();
    if (deletes == WriteMode.Deletes.REFUSED
        && !event.redundant
        && event.image != BeforeImage.ABSENT) {
      throw new BadRecordException(
          "the record deletes a row, which "
              + (options.insertMode() == SinkOptions.InsertMode.UPDATE
                  ? "insert.mode=update does only with delete.enabled=true"
                  : "pk.mode gives no key to find")
              + "; to skip deletes, set delete.enabled=false");
    }
    TableReaders readers = deletes.areApplied() && !event.redundant ? find(event) : null;
    RowReader reader = readers == null ? null : readers.of(event);
    if (reader == null) {
      return null;
    }
    logVersions.assign(event, reader.target());
    return reader.delete(event);
  }

  private Step.Kind kind(Target target, boolean maybeWritten) {
    if (target.upserts()) {
      return options.insertMode() == SinkOptions.InsertMode.UPDATE
          ? Step.Kind.UPDATE
          : Step.Kind.UPSERT;
    }
    return maybeWritten || options.rows().ignoresDuplicates()
        ? Step.Kind.INSERT_IF_ABSENT
        : Step.Kind.INSERT;
  }

  /** Null if the table does not exist and may be created. */
  private @Nullable TableReaders find(Event event) {
    TableReaders readers = byTopic.get(event.route.topic());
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
        byTable.computeIfAbsent(table.name(), same -> new TableReaders(table, options, store));
    if (byTopic.size() >= MAX_TOPICS) {
      byTopic.clear();
    }
    byTopic.put(event.route.topic(), readers);
    return readers;
  }

  private TableReaders create(Event event) {
    SinkOptions ofEvent = options;
    if (options.mode().appliesByKey(event.unwrapped, event.deletes)) {
      String obstacle = TableReaders.obstacleInNewTable(event, options);
      if (obstacle == null || !TableReaders.takesAsPlain(event, options, obstacle)) {
        ofEvent = requireNonNull(options.forEvents(event.hasKey()));
      }
    }
    TableName name = options.router().tableOf(event.route.topic());
    TableDesign design = new TableDesign(ofEvent, event, requireNonNull(event.row));
    store.create(name, design.columns(), design.key(), ofEvent.upserts());
    TableReaders readers = find(event);
    if (readers == null) {
      throw new MisconfigurationException(name + " cannot be found after its creation");
    }
    if (options.remembersDeletes() && store.versions() instanceof DeleteStore deletes) {
      deletes.forgetDeletes(readers.table());
    }
    return readers;
  }
}
