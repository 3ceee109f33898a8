package io.tenon.connect.jdbc.source;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.plugin.TaskConfigs;
import io.tenon.connect.core.plugin.TaskThreads;
import io.tenon.connect.core.source.Handover;
import io.tenon.connect.jdbc.dialect.Dialect;
import io.tenon.connect.jdbc.dialect.Polling;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.connect.storage.OffsetStorageReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One task's reading, on a thread of its own. */
public final class SourceLoop implements Handover.Work {
  private static final Logger LOG = LoggerFactory.getLogger(SourceLoop.class);
  private static final Duration NAP = Duration.ofMillis(20);

  private final Context context;
  private final Shares shares;
  private final OffsetStorageReader stored;
  private final SourceMetrics metrics = new SourceMetrics();
  private final Outlet outlet;
  private final SourceConnection database;
  private final Watch watch;
  private final Map<TableId, TableReader> readers = new LinkedHashMap<>();
  private final Set<TableId> left = new HashSet<>();
  private List<String> missing = List.of();

  public SourceLoop(
      Map<String, String> config,
      SourceOptions options,
      Dialect dialect,
      OffsetStorageReader stored,
      Handover handover) {
    context = new Context(options, dialect);
    shares = new Shares(config);
    this.stored = stored;
    outlet = new Outlet(config, handover, metrics);
    database =
        new SourceConnection(
            TaskConfigs.connectorName(config) + "-" + TaskConfigs.number(config), context, metrics);
    watch = new Watch(context, database, metrics);
  }

  @Override
  public String name() {
    return "source";
  }

  @Override
  public Metrics metrics() {
    return metrics.bean;
  }

  @Override
  public void abort(Thread thread) {
    database.abort();
    outlet.abort(thread);
  }

  @Override
  public void close() {
    try (database) {
      outlet.close();
    }
  }

  @Override
  public void run() {
    Map<String, ?> initial = initialOffset();
    long discoverAt = System.nanoTime();
    while (outlet.isOpen()) {
      if (System.nanoTime() - discoverAt >= 0) {
        discover(initial);
        discoverAt =
            System.nanoTime()
                + TimeUnit.MILLISECONDS.toNanos(context.options().tables().discoveryMs());
      }
      watch.tick(readers.values());
      boolean worked = false;
      for (TableReader reader : readers.values()) {
        worked |= outlet.isOpen() && reader.step();
      }
      if (!worked) {
        TaskThreads.pause(NAP);
      }
    }
  }

  private Map<String, ?> initialOffset() {
    CursorOptions cursor = context.options().cursor();
    Long millis = cursor.initialMs();
    Instant time = null;
    if (millis != null && cursor.byTime()) {
      time =
          millis == CursorOptions.NOW
              ? watch.activity(Polling.Cursor.TIME).settled()
              : Instant.ofEpochMilli(millis);
    }
    return SourceOffsets.initial(time, cursor.byId() ? cursor.initialId() : null);
  }

  private void discover(Map<String, ?> initial) {
    Discovery found =
        database.call(connection -> Discovery.of(connection, context.options().tables()));
    if (!found.missing().equals(missing)) {
      missing = found.missing();
      missing.forEach(reason -> LOG.warn("Waiting for a table: {}", reason));
    }
    Set<TableId> mine =
        found.tables().stream()
            .filter(shares::isMine)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    for (TableId id : List.copyOf(readers.keySet())) {
      if (!mine.contains(id)) {
        LOG.warn("{} is no longer there", id);
        requireNonNull(readers.remove(id)).forget();
        left.add(id);
      }
    }
    readers.values().forEach(TableReader::found);
    for (TableId id : mine) {
      if (!readers.containsKey(id) && outlet.isOpen()) {
        database
            .plan(id)
            .ifPresent(
                plan -> {
                  TableFeed feed =
                      new TableFeed(
                          id,
                          outlet,
                          metrics,
                          context.options().cursor().isBulk() ? null : offset(id, initial));
                  readers.put(id, new TableReader(context, database, metrics, feed, plan));
                  watch.welcome(plan);
                  if (left.remove(id)) {
                    TableReader.warnOfReturn(id);
                  }
                  LOG.info(
                      "Reading {} into {}, after {}",
                      id,
                      plan.topic(),
                      requireNonNullElse(feed.offset(), "no offset"));
                });
      }
    }
    metrics.tables.set(readers.size());
  }

  private Map<String, ?> offset(TableId id, Map<String, ?> initial) {
    List<Map<String, String>> partitions = SourceOffsets.partitions(id, false);
    Map<Map<String, String>, Map<String, Object>> found = stored.offsets(Set.copyOf(partitions));
    Map<String, ?> offset =
        partitions.stream()
            .<Map<String, ?>>map(found::get)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(initial);
    if (SourceOffsets.isOfAnotherSource(offset)) {
      LOG.info(
          "{} resumes from an offset that this connector did not write. For the records of"
              + " Confluent's or Aiven's source, set {}=none and {}=connect_logical",
          id,
          RecordOptions.KEY_FORM,
          ColumnForms.GRANULARITY);
    }
    return offset;
  }
}
