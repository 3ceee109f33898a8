package io.tenon.connect.core.sink.mapping;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.cdc.SourceEvent;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.VersionField;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.store.VersionUpdate;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.version.LogCursor;
import io.tenon.connect.core.version.StoredJson;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Gives change events their versions through each partition's {@link LogCursor}, if {@code
 * version.field} is a position or a time in the source's log.
 *
 * <p>Each attempt to write a batch moves copies of the stored cursors. The cursors must be stored
 * together with the attempt's rows or after them, and before the offsets are committed. A cursor
 * that is ahead of the rows would take their records for a replay.
 */
public final class LogVersions {
  private static final int MAX_TABLES = 10_000;

  private final TableCatalog store;
  private final Clock clock;
  private final String scale;
  private final boolean ofTimes;

  /** The cursors as last stored, by table and id. */
  private final Map<String, Map<String, LogCursor>> known = new HashMap<>();

  private final Map<String, TableVersions> tables = new TreeMap<>();
  private long attempt = 1;

  /** Its cursors share this class's attempts. */
  final Redeliveries redeliveries;

  private final RedeliveryFilter copies;

  private record CursorKey(TopicPartition partition, String source) {}

  /** The cursors of one table. Those in {@code moving} are this attempt's own copies. */
  private record TableVersions(
      Table table, Map<String, LogCursor> cursors, Map<CursorKey, LogCursor> moving) {}

  LogVersions(SinkOptions options, TableCatalog store, Clock clock) {
    this.clock = clock;
    this.store = store;
    redeliveries = new Redeliveries(store, options.replay().enabled());
    copies = new RedeliveryFilter(store);
    ofTimes = VersionField.isLogTime(options.versionField());
    scale = ofTimes ? options.versionField() : "position";
  }

  /** Forgets the moves of an attempt that was not stored. */
  public void startAttempt() {
    tables.clear();
    redeliveries.startAttempt();
    copies.startAttempt();
    attempt++;
  }

  /** Its cursors share this class's attempts too. */
  public RedeliveryFilter redeliveryFilter() {
    return copies;
  }

  /** Sets the record's version, unless this attempt has already set it. */
  void assign(BufferedRecord record, TargetTable target) {
    SourceEvent source = record.source();
    if (source == null || record.logVersion() == null || record.hasVersionFrom(attempt)) {
      return;
    }
    TableVersions table = tables.get(target.table().name());
    if (table == null) {
      table = load(target);
      tables.put(target.table().name(), table);
    }
    SchemaAndValue stated = record.logVersion();
    BigInteger version =
        cursorOf(table, new CursorKey(record.route.source(), source.name()))
            .next(
                source,
                record.offset,
                ofTimes ? Numbers.toDecimal(stated.value()).toBigInteger() : null,
                table.cursors.values());
    record.setVersion(new SchemaAndValue(stated.schema(), SourceEvent.narrowed(version)), attempt);
  }

  /** The cursors that this attempt has moved. */
  public List<VersionUpdate.Cursors> moved() {
    List<VersionUpdate.Cursors> moved = new ArrayList<>(redeliveries.moved());
    moved.addAll(copies.moved());
    tables.forEach(
        (name, table) -> {
          Map<String, LogCursor> before = requireNonNull(known.get(name));
          List<VersionStore.Entry> entries = new ArrayList<>();
          table.cursors.forEach(
              (id, cursor) -> {
                if (cursor.revision() > revisionOf(before.get(id))) {
                  entries.add(new VersionStore.Entry(id, cursor.revision(), cursor.text()));
                }
              });
          if (!entries.isEmpty()) {
            moved.add(new VersionUpdate.Cursors(table.table, entries));
          }
        });
    return moved;
  }

  /** States that the attempt's rows and cursors are stored. */
  public void committed() {
    if (known.size() > MAX_TABLES) {
      known.clear();
    }
    tables.forEach((name, table) -> known.put(name, table.cursors));
    startAttempt();
  }

  /**
   * Cursors are read in each attempt, because other tasks move theirs and partitions are
   * reassigned.
   */
  private TableVersions load(TargetTable target) {
    Table table = target.table();
    Map<String, LogCursor> latest = known.computeIfAbsent(table.name(), name -> new TreeMap<>());
    for (VersionStore.Entry entry : store.versions().cursors(table)) {
      // A replica that lags can show an older cursor than this task has stored.
      if (entry.id().startsWith(prefix())
          && entry.revision() > revisionOf(latest.get(entry.id()))) {
        latest.put(entry.id(), LogCursor.parse(entry.state()));
      }
    }
    Map<String, LogCursor> cursors = new TreeMap<>(latest);
    if (cursors.isEmpty() && !ofTimes) {
      BigInteger highest = store.versions().highestVersion(table, target.versionColumn().index());
      if (highest != null) {
        cursors.put(prefix() + "earlier", LogCursor.ofStoredRows(highest, clock.millis()));
      }
    }
    return new TableVersions(table, cursors, new HashMap<>());
  }

  private LogCursor cursorOf(TableVersions table, CursorKey key) {
    return table.moving.computeIfAbsent(
        key,
        first ->
            table.cursors.compute(
                prefix() + StoredJson.idOf(key.partition + " " + key.source),
                (id, stored) ->
                    stored == null
                        ? LogCursor.start(key.partition.toString(), key.source)
                        : stored.copy()));
  }

  /** Positions and times are not comparable, so each has its own cursors. */
  private String prefix() {
    return scale + " ";
  }

  private static long revisionOf(@Nullable LogCursor cursor) {
    return cursor == null ? 0 : cursor.revision();
  }
}
