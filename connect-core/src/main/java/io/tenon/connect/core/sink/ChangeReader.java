package io.tenon.connect.core.sink;

import static java.util.Objects.requireNonNull;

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
  private final Map<String, RowReader> byTopic = new HashMap<>();
  private final Map<String, RowReader> byTable = new HashMap<>();
  private final LogVersions logVersions;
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
      RowReader reader = options.deletes() && !event.redundant ? find(event) : null;
      if (reader == null) {
        return null;
      }
      logVersions.assign(event, reader.target());
      return reader.change(event, Step.Kind.DELETE);
    }
    RowReader reader = find(event);
    if (reader == null) {
      reader = create(event, requireNonNull(event.row));
    }
    logVersions.assign(event, reader.target());
    Change change = reader.change(event, kind(event.maybeWritten));
    if (!reader.missingColumns().isEmpty()) {
      store.addColumns(change.target().table(), List.copyOf(reader.missingColumns()));
      throw new TableChangedException(change.target().table());
    }
    return change;
  }

  /** Null if the event's table is yet to be created. */
  @Nullable Table tableOf(Event event) {
    RowReader reader = find(event);
    return reader == null ? null : reader.target().table();
  }

  void startBatch() {
    tablesChecked = false;
  }

  /**
   * A record that seems bad may be right for a table that was altered after we described it. Throws
   * {@link TableChangedException} if one was.
   */
  void checkTablesOnce() {
    if (!tablesChecked) {
      byTable.values().forEach(reader -> store.checkUnchanged(reader.target().table()));
      tablesChecked = true;
    }
  }

  void forget(String table) {
    RowReader reader = byTable.remove(table);
    if (reader != null) {

      byTopic.values().removeIf(reader::equals);
    }
  }

  private Step.Kind kind(boolean maybeWritten) {
    if (options.upserts()) {
      return options.insertMode() == SinkOptions.InsertMode.UPDATE
          ? Step.Kind.UPDATE
          : Step.Kind.UPSERT;
    }
    return maybeWritten || options.rows().ignoresDuplicates()
        ? Step.Kind.INSERT_IF_ABSENT
        : Step.Kind.INSERT;
  }

  /** Null if the table does not exist and may be created. */
  private @Nullable RowReader find(Event event) {
    RowReader reader = byTopic.get(event.route.topic());
    if (reader != null) {
      return reader;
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
    reader = byTable.get(table.name());
    if (reader == null) {
      reader = new RowReader(new Target(table, options), options);
      byTable.put(table.name(), reader);
    }
    if (byTopic.size() >= MAX_TOPICS) {
      byTopic.clear();
    }
    byTopic.put(event.route.topic(), reader);
    return reader;
  }

  private RowReader create(Event event, Layout row) {
    TableName name = options.router().tableOf(event.route.topic());
    TableDesign design = new TableDesign(options, event, row);
    store.create(name, design.columns(), design.key());
    RowReader reader = find(event);
    if (reader == null) {
      throw new MisconfigurationException(name + " cannot be found after its creation");
    }
    if (options.remembersDeletes() && store.versions() instanceof DeleteStore deletes) {
      deletes.forgetDeletes(reader.target().table());
    }
    return reader;
  }
}
