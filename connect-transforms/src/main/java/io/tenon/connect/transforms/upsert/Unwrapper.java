package io.tenon.connect.transforms.upsert;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.cdc.Placeholders;
import io.tenon.connect.core.cdc.RowChange;
import io.tenon.connect.core.cdc.RowOrigin;
import io.tenon.connect.core.cdc.UnavailableValue;
import io.tenon.connect.core.changelog.ChainContext;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.metrics.MetricGroup;
import io.tenon.connect.core.record.KafkaEnvelope;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.transforms.format.RawData;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Implements ToUpsert: turns each change event into keyed rows and tombstones. Not thread-safe. */
public final class Unwrapper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Unwrapper.class);

  private final UpsertOptions options;
  private final RawData raw;
  private final AddedFields added;
  private final boolean inStage;
  private final RowKeys keys = new RowKeys();
  private final CanalEvents canal = new CanalEvents();
  private final Cache<String, Boolean> typesLogged = Caches.bounded(64);
  private final MetricGroup metrics = new MetricGroup();
  private final LongAdder skipped =
      metrics.counter(
          "events-skipped",
          "Events that change no row, and truncates and tombstones that were dropped");
  private final boolean parsesValues;
  private boolean published;
  private boolean keepsEnvelopes;

  /** A change and its new key. The key is null to keep the record's key. */
  private record KeyedChange(@Nullable Object key, RowChange change) {}

  /**
   * The task's metrics are given only in a stage, which may also emit several records for one
   * event.
   */
  public Unwrapper(Map<String, ?> settings, @Nullable MetricGroup stageMetrics) {
    AbstractConfig config = RawData.read(UpsertOptions.definition(), settings);
    options = UpsertOptions.of(config);
    raw = new RawData(config);
    added = new AddedFields(options);
    inStage = stageMetrics != null;
    parsesValues = config.getString(RawData.VALUE_FORMAT) != null;
    if (stageMetrics != null) {
      stageMetrics.mirror(metrics, () -> metrics);
    }
  }

  public <R extends ConnectRecord<R>> List<R> apply(R record) {
    // Metrics are published on first use, because a worker does not close every transform that it
    // configures.
    if (!published) {
      metrics.publishInstance("to-upsert");
      published = true;
    }
    Object key = raw.key(record).value();
    Object value = raw.value(record).value();
    if (value == null) {
      return raw.withoutStaleSchemaIds(record, tombstone(record, key));
    }

    ChangeEvent event =
        Envelope.isChangeEvent(value)
            ? DebeziumEvents.read(record, key, value)
            : readMaxwellOrCanal(value, key);
    if (event.operation() == Operation.TRUNCATE && !options.dropsTruncates()) {
      if (Envelope.isChangeEvent(value) && ChainContext.current().destination().takesTruncates()) {
        // The sink applies or skips the event itself, in the table to which the rows have gone.
        return List.of(
            Records.with(
                record,
                options.topic(record.topic(), Envelope.source(value)),
                null,
                Records.row(value)));
      }
      throw new BadRecordException(
          "the "
              + event.type()
              + " event removes rows and names no keys; empty the target yourself, and set "
              + UpsertOptions.ON_TRUNCATE
              + "=drop");
    } else if (!event.operation().isRowChange()) {
      return skip(record, event.type());
    }
    List<R> results = results(record, event, key);
    if (results.size() > 1 && !inStage) {
      throw new BadRecordException(
          "the event "
              + (event.changes().size() > 1 ? "holds several rows" : "changes its row's key")
              + ", and a transform gives one record at most; list ToUpsert under a Tenon"
              + " connector's stages");
    }
    return raw.withoutStaleSchemaIds(record, withOrigin(results, event));
  }

  /** See {@link io.tenon.connect.core.stage.UnwrappingStage#postponeUnwrapping}. */
  public <R extends ConnectRecord<R>> @Nullable Transformation<R> postponeUnwrapping() {
    // A parsed value is serialized again, and later stages would not find an envelope in the bytes.
    keepsEnvelopes = !parsesValues;
    return keepsEnvelopes ? new IntermediateEnvelopes<>() : null;
  }

  @Override
  public void close() {
    metrics.close();
  }

  /**
   * Marks the rows of Maxwell and Canal, but only under a Tenon connector. No other connector would
   * read the header, or keep it from reaching a topic.
   */
  private static <R extends ConnectRecord<R>> List<R> withOrigin(
      List<R> results, ChangeEvent event) {
    return event.fromDebezium() || !ChainContext.current().unwrapsEvents()
        ? results
        : results.stream().map(RowOrigin::markNotDebezium).toList();
  }

  private ChangeEvent readMaxwellOrCanal(Object value, @Nullable Object key) {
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
        Rows.get(value, KafkaEnvelope.PAYLOAD) == null
            ? "the value is no change event of Debezium, Maxwell or Canal"
            : "the value is still in Kafka's JSON envelope; set the converter's"
                + " schemas.enable=true");
  }

  /**
   * Returns the deletes of former keys before the writes, because another row of the same statement
   * may have taken one of those keys.
   */
  private <R extends ConnectRecord<R>> List<R> results(
      R record, ChangeEvent event, @Nullable Object recordKey) {
    List<String> names = options.keyFields().isEmpty() ? event.primaryKey() : options.keyFields();
    Object debeziumKey = event.fromDebezium() ? recordKey : null;
    if (names.isEmpty() && debeziumKey == null) {
      throw new BadRecordException(
          "neither the event nor its record's key names a primary key; set "
              + UpsertOptions.KEY_FIELDS);
    }
    String topic = options.topic(record.topic(), event.origin());
    List<KeyedChange> deletes = new ArrayList<>();
    List<KeyedChange> writes = new ArrayList<>();
    for (RowChange change : event.changes()) {
      if (debeziumKey != null && Rows.hasAll(debeziumKey, names)) {
        writes.add(new KeyedChange(names.isEmpty() ? null : keys.of(names, debeziumKey), change));
      } else {
        if (event.fromDebezium()) {
          requireFormerKey(record, change, names);
        }
        keyByRow(change, names, deletes, writes);
      }
    }
    deletes.addAll(writes);
    return deletes.stream().map(keyed -> result(record, topic, recordKey, keyed, event)).toList();
  }

  /**
   * Rejects a Debezium event whose before image cannot give the former key. Maxwell and Canal need
   * no such check, because they list every column that changed.
   */
  private void requireFormerKey(ConnectRecord<?> record, RowChange change, List<String> names) {
    boolean doubtful =
        change.image() == BeforeImage.WHOLE
            && change.after() == null
            && BeforeImage.mayOnlySeemWhole(record, raw.value(record).value())
            && Placeholders.matchesAll(keys.of(names, requireNonNull(change.before())));
    if (doubtful || change.image() == BeforeImage.PARTIAL) {
      throw BeforeImage.missing(change.operation(), UpsertOptions.KEY_FIELDS, "");
    }
  }

  private void keyByRow(
      RowChange change, List<String> names, List<KeyedChange> deletes, List<KeyedChange> writes) {
    Object before = change.image() == BeforeImage.WHOLE ? change.before() : null;
    Object after = change.after();
    Object key = after == null ? null : keys.of(names, after);
    Object formerKey =
        before != null && (after == null || RowKeys.isKeyed(names, before))
            ? keys.of(names, before)
            : null;
    if (key != null && (formerKey == null || RowKeys.areEqual(key, formerKey))) {
      writes.add(new KeyedChange(key, change));
      return;
    }
    if (formerKey != null) {
      deletes.add(new KeyedChange(formerKey, RowChange.retraction(requireNonNull(before))));
    }
    if (after != null) {
      writes.add(new KeyedChange(key, RowChange.creation(change.operation(), after)));
    }
  }

  /**
   * Handles the tombstone that Debezium sends after each delete event. It holds no event, so it
   * passes only if its key alone gives the new key and the topic stays. Otherwise it is skipped,
   * which is safe because the delete event has already become a tombstone.
   */
  private <R extends ConnectRecord<R>> List<R> tombstone(R record, @Nullable Object key) {
    if (options.routes() || !Rows.hasAll(key, options.keyFields())) {
      return skip(record, "tombstone");
    } else if (key == null || options.keyFields().isEmpty()) {
      return List.of(record);
    }
    return List.of(record(record, record.topic(), keys.of(options.keyFields(), key), null));
  }

  private <R extends ConnectRecord<R>> R result(
      R record, String topic, @Nullable Object recordKey, KeyedChange keyed, ChangeEvent event) {
    RowChange change = keyed.change;
    Object row =
        change.after() == null ? null : added.addTo(requireAvailable(change.after()), event);
    if (!keepsEnvelopes) {
      return IntermediateEnvelopes.unwrapped(record(record, topic, keyed.key, row), change.image());
    }
    Object before = change.before() == null ? null : added.addTo(change.before(), event);
    Object envelope =
        IntermediateEnvelopes.wrap(
            new RowChange(change.operation(), before, row, change.image()), event);
    return change
        .image()
        .mark(
            record(record, topic, keyed.key, envelope),
            keyed.key == null ? recordKey : keyed.key,
            envelope);
  }

  /** The key is null to keep the record's key, and the value is null for a tombstone. */
  private <R extends ConnectRecord<R>> R record(
      R record, String topic, @Nullable Object key, @Nullable Object value) {
    return Records.with(
        record,
        topic,
        key == null ? null : raw.asKey(record, topic, Records.row(key)),
        raw.asValue(record, topic, Records.row(value)));
  }

  private Object requireAvailable(Object row) {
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
    if (typesLogged.asMap().putIfAbsent(type, true) == null) {
      LOG.info(
          "{}: skipping the {} event, which names no row. Later ones are only counted",
          RecordPosition.of(record),
          Names.quote(type));
    }
    return List.of();
  }
}
