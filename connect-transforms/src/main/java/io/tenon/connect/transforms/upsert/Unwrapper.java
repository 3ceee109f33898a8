package io.tenon.connect.transforms.upsert;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.BoundedCache;
import io.tenon.connect.core.plugin.Metrics;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.record.UnavailableValue;
import io.tenon.connect.core.value.Names;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.transforms.format.RawData;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The work of ToUpsert. For one thread. */
public final class Unwrapper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Unwrapper.class);

  private final UpsertOptions options;
  private final RawData raw;
  private final AddedFields added;
  private final boolean inStage;
  private final RowKeys keys = new RowKeys();
  private final CanalEvents canal = new CanalEvents();
  private final BoundedCache<String, Boolean> typesLogged = new BoundedCache<>(64);
  private final Metrics own = new Metrics();
  private final LongAdder skipped =
      own.counter("events-skipped", "Events that change no row, and truncates that were dropped");
  private boolean published;

  /** A stage has its task's metrics to add to, and may make several records of one. */
  public Unwrapper(Map<String, ?> settings, @Nullable Metrics ofStage) {
    AbstractConfig config = RawData.read(UpsertOptions.definition(), settings);
    options = UpsertOptions.of(config);
    raw = new RawData(config);
    added = new AddedFields(options);
    inStage = ofStage != null;
    if (ofStage != null) {
      ofStage.mirror(own, () -> own);
    }
  }

  public <R extends ConnectRecord<R>> List<R> apply(R record) {
    // Not on configuring, since a worker does not always close what it configures.
    if (!published) {
      own.publishInstance("to-upsert");
      published = true;
    }
    Object key = raw.key(record).value();
    Object value = raw.value(record).value();
    if (value == null) {
      return raw.withoutStaleSchemaIds(record, tombstone(record, key));
    }
    Envelope.Kind kind = Envelope.kindOf(value);
    ChangeEvent event =
        kind == Envelope.Kind.PLAIN
            ? flatEvent(value, key)
            : DebeziumEvents.read(value, kind, key, options.keyFields());
    if (event.operation() == ChangeEvent.Operation.TRUNCATE && !options.dropsTruncates()) {
      throw new BadRecordException(
          "the "
              + event.type()
              + " event removes rows and names no keys; empty the target yourself, and set "
              + UpsertOptions.ON_TRUNCATE
              + "=drop");
    } else if (!event.operation().hasRows()) {
      return skip(record, event.type());
    }
    List<R> results = results(record, event, kind == Envelope.Kind.PLAIN ? null : key);
    if (results.size() > 1 && !inStage) {
      throw new BadRecordException(
          "the event "
              + (event.changes().size() > 1 ? "holds several rows" : "changes its row's key")
              + ", and a transform gives one record at most; list ToUpsert under a Tenon"
              + " connector's stages");
    }
    return raw.withoutStaleSchemaIds(record, results);
  }

  @Override
  public void close() {
    own.close();
  }

  private ChangeEvent flatEvent(Object value, @Nullable Object key) {
    if (CanalEvents.recognises(value)) {
      return canal.read(value);
    } else if (MaxwellEvents.recognises(value)) {
      return MaxwellEvents.read(value, key);
    } else if (RawData.isRaw(value)) {
      throw new BadRecordException(
          "the value is "
              + (value instanceof String ? "text" : "bytes")
              + "; set value.format to have it parsed, or use a converter that gives fields");
    }
    throw new BadRecordException(
        Rows.get(value, "payload") == null
            ? "the value is no change event of Debezium, Maxwell or Canal"
            : "the value is still in Kafka's JSON envelope; set the converter's"
                + " schemas.enable=true");
  }

  /** Old keys go first, since another row of the same statement may have taken one of them. */
  private <R extends ConnectRecord<R>> List<R> results(
      R record, ChangeEvent event, @Nullable Object debeziumKey) {
    List<String> names = options.keyFields().isEmpty() ? event.primaryKey() : options.keyFields();
    if (names.isEmpty() && debeziumKey == null) {
      throw new BadRecordException(
          "neither the event nor its record's key names a primary key; set "
              + UpsertOptions.KEY_FIELDS);
    }
    String topic = options.topic(record.topic(), event.origin());
    List<R> results = new ArrayList<>();
    List<R> rows = new ArrayList<>();
    for (ChangeEvent.RowChange change : event.changes()) {
      Object keyed =
          debeziumKey != null && Rows.hasAll(debeziumKey, names) ? debeziumKey : change.row();
      Object key = names.isEmpty() ? null : keys.of(names, keyed, null);
      if (event.operation() == ChangeEvent.Operation.DELETE) {
        results.add(result(record, topic, key, null));
        continue;
      } else if (RowKeys.changed(names, change.row(), change.old())) {
        results.add(result(record, topic, keys.of(names, change.row(), change.old()), null));
      }
      rows.add(result(record, topic, key, added.addTo(available(change.row()), event)));
    }
    results.addAll(rows);
    return results;
  }

  /** Debezium sends one after each delete. With no event in it, it must be placed by its key. */
  private <R extends ConnectRecord<R>> List<R> tombstone(R record, @Nullable Object key) {
    if (options.routes() || !Rows.hasAll(key, options.keyFields())) {
      throw new BadRecordException(
          "a tombstone names neither its table nor columns outside its key; set Debezium's"
              + " tombstones.on.delete=false, or drop tombstones first with Kafka's Filter");
    }
    return List.of(
        key == null || options.keyFields().isEmpty()
            ? record
            : result(record, record.topic(), keys.of(options.keyFields(), key, null), null));
  }

  /** The key is null to keep the record's, and the row is null for a tombstone. */
  private <R extends ConnectRecord<R>> R result(
      R record, String topic, @Nullable Object key, @Nullable Object row) {
    return Records.with(
        record,
        topic,
        key == null ? null : raw.asKey(record, topic, Records.row(key)),
        raw.asValue(record, topic, Records.row(row)));
  }

  private Object available(Object row) {
    for (String name : options.keepsUnavailable() ? List.<String>of() : Rows.names(row)) {
      Object value = Rows.get(row, name);
      if (value != null && UnavailableValue.is(value)) {
        throw new BadRecordException(
            "field "
                + Names.quote(name)
                + ": "
                + UnavailableValue.PROBLEM
                + ", or "
                + UpsertOptions.ON_UNAVAILABLE
                + "=keep for a sink that knows the marker");
      }
    }
    return row;
  }

  private <R> List<R> skip(ConnectRecord<?> record, String type) {
    skipped.increment();
    typesLogged.get(
        type,
        first -> {
          LOG.info(
              "{}: skipping the {} event, which names no row. Later ones are only counted",
              Position.of(record),
              Names.quote(type));
          return true;
        });
    return List.of();
  }
}
