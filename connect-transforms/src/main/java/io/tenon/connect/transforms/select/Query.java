package io.tenon.connect.transforms.select;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.plugin.OptionException;
import io.tenon.connect.core.plugin.OptionGroup;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.EnvelopeCopier;
import io.tenon.connect.core.record.RecordSize;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.stage.OnFiltered;
import io.tenon.connect.core.value.Rows;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.transforms.format.RawData;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Input;
import io.tenon.connect.transforms.sql.Projection;
import io.tenon.connect.transforms.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** The work of Select. For one thread. */
public final class Query {
  private final boolean explodes;
  private final @Nullable Projection items;
  private final Formula.@Nullable Compiled where;
  private final Formula.@Nullable Compiled newKey;
  private final Formula.@Nullable Compiled newTopic;
  private final boolean tombstonesFiltered;
  private final boolean dropsDeletes;
  private final RawData raw;
  private final EnvelopeCopier envelopes = new EnvelopeCopier();

  public Query(Map<String, ?> options) {
    AbstractConfig config = RawData.read(QueryOptions.definition(), options);
    Statement statement = Statement.parse(config.getString(QueryOptions.SQL));
    Temporals times = Temporals.inUtc(config);
    explodes = statement.explodes();
    items = statement.compileItems(QueryOptions.SQL, times);
    where = compile(statement.where(), QueryOptions.SQL, times);
    newKey = compile(statement.key(), QueryOptions.SQL, times);
    newTopic =
        compile(
            QueryOptions.topic(config.getString(QueryOptions.TOPIC), statement.qualifiers()),
            QueryOptions.TOPIC,
            times);
    tombstonesFiltered = OnFiltered.of(config) == OnFiltered.TOMBSTONE;
    dropsDeletes =
        OptionGroup.chosen(config, QueryOptions.ON_DELETE, QueryOptions.OnDelete.class)
            == QueryOptions.OnDelete.DROP;
    raw = new RawData(config);
  }

  public static boolean keepsTopic(Map<String, String> options) {
    return Objects.toString(options.get(QueryOptions.TOPIC), "").isBlank();
  }

  /** Throws {@link OptionException} if a record can become several. */
  public void requireOneResult() {
    if (explodes) {
      throw new OptionException(
          QueryOptions.SQL,
          "a transform gives one record at most; for EXPLODE, list it under a Tenon connector's"
              + " stages");
    }
  }

  public <R extends ConnectRecord<R>> List<R> apply(R record) {
    return raw.withoutStaleSchemaIds(record, results(record));
  }

  private <R extends ConnectRecord<R>> List<R> results(R record) {
    Reading reading = Reading.of(record, raw);
    if (!reading.hasRow()) {
      boolean deletes = reading.kind() == Envelope.Kind.DELETE;
      return deletes && dropsDeletes ? List.of() : List.of(rowless(record, reading, deletes));
    } else if (where != null && !Boolean.TRUE.equals(where.evaluate(reading.input()).value())) {
      return filtered(record, reading);
    }
    List<Object> rows = items == null ? null : items.rows(reading.input());
    if (rows != null && rows.isEmpty()) {
      return filtered(record, reading);
    }
    String topic = topic(record, reading);
    SchemaAndValue key =
        newKey == null ? null : raw.asKey(record, topic, newKey.place(reading.input()));
    if (rows == null) {
      return List.of(moved(record, topic, key));
    }
    List<R> results = new ArrayList<>(rows.size());
    for (Object row : rows) {
      Object value = reading.kind() == Envelope.Kind.PLAIN ? row : envelope(record, reading, row);
      SchemaAndValue written = raw.asValue(record, topic, Records.row(value));
      if (explodes && !Rows.isRow(written.value())) {
        reading.input().make(RecordSize.of(written.value()));
      }
      results.add(Records.with(record, topic, key, written));
    }
    return results;
  }

  private <R extends ConnectRecord<R>> List<R> filtered(R record, Reading reading) {
    if (!tombstonesFiltered) {
      return List.of();
    }
    String topic = topicWithNoRow(record, reading, ", or set " + OnFiltered.OPTION + "=drop");
    SchemaAndValue key = keyToDelete(record, reading, topic, OnFiltered.OPTION);
    return List.of(Records.with(record, topic, key, SchemaAndValue.NULL));
  }

  /** A tombstone, a delete, or an event such as a truncate, which has no key to change. */
  private <R extends ConnectRecord<R>> R rowless(R record, Reading reading, boolean deletes) {
    String topic =
        topicWithNoRow(
            record, reading, deletes ? ", or set " + QueryOptions.ON_DELETE + "=drop" : "");
    SchemaAndValue key =
        deletes ? keyToDelete(record, reading, topic, QueryOptions.ON_DELETE) : null;
    return items == null || !Rows.isRow(Rows.get(reading.value().value(), Envelope.BEFORE))
        ? moved(record, topic, key)
        : Records.with(
            record,
            topic,
            key,
            raw.asValue(record, topic, Records.row(envelope(record, reading, null))));
  }

  /** A delete must go where its row went, and the values that routed that are not known. */
  private String topicWithNoRow(ConnectRecord<?> record, Reading reading, String alternative) {
    if (newTopic != null && !newTopic.followsFromKey(reading.input())) {
      throw new BadRecordException(
          QueryOptions.TOPIC
              + " needs more than the key and the topic, so this record could miss the topic that"
              + " holds its row; route by those"
              + alternative);
    }
    return topic(record, reading);
  }

  /** Any other key than one that follows from the old one could be that of another record's row. */
  private @Nullable SchemaAndValue keyToDelete(
      ConnectRecord<?> record, Reading reading, String topic, String option) {
    if (newKey == null) {
      return null;
    } else if (!newKey.followsFromKey(reading.input())) {
      throw new BadRecordException(
          "PARTITION BY needs more than the old key, so a delete could remove another record's row;"
              + " partition by the key's fields, or set "
              + option
              + "=drop");
    }
    return raw.asKey(record, topic, newKey.place(reading.input()));
  }

  /** The items apply to {@code before} too, or it would carry what they drop or mask. */
  private Object envelope(ConnectRecord<?> record, Reading reading, @Nullable Object after) {
    Object envelope = reading.value().value();
    Object before = Rows.get(envelope, Envelope.BEFORE);
    if (Rows.isRow(before)) {
      before =
          requireNonNull(items).formerRow(new Input(record, reading.key(), Records.row(before)));
    }
    return envelopes.copy(
        envelope, Records.row(after == null ? before : after).schema(), before, after);
  }

  private String topic(ConnectRecord<?> record, Reading reading) {
    return newTopic == null
        ? record.topic()
        : Records.topicName(newTopic.place(reading.input()).value(), QueryOptions.TOPIC);
  }

  private static <R extends ConnectRecord<R>> R moved(
      R record, String topic, @Nullable SchemaAndValue key) {
    return key == null && Objects.equals(topic, record.topic())
        ? record
        : Records.with(
            record, topic, key, new SchemaAndValue(record.valueSchema(), record.value()));
  }

  private static Formula.@Nullable Compiled compile(
      @Nullable Formula formula, String option, Temporals times) {
    return formula == null ? null : formula.compile(option, times);
  }
}
