package io.tenon.connect.transforms.select;

import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.transforms.sql.EvaluationContext;
import io.tenon.connect.transforms.sql.ScalarExpression;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Gives rows their new topics and keys. For one thread.
 *
 * @param topic null to keep the record's, as {@code key} is
 */
record RowRouter(
    ScalarExpression.@Nullable Compiled topic, ScalarExpression.@Nullable Compiled key) {
  static final RowRouter UNCHANGED = new RowRouter(null, null);

  /** Where a row goes. Its key is null if it keeps the record's. */
  record RowAddress(String topic, @Nullable SchemaAndValue key) {
    /** Whether a row that is written here replaces one that was written there. */
    boolean isSameAs(RowAddress other) {
      return Objects.equals(topic, other.topic) && Arrays.equals(keyBytes(), other.keyBytes());
    }

    /** No table holds a row whose new key is null. */
    boolean lacksKey() {
      return key != null && key.value() == null;
    }

    private byte @Nullable [] keyBytes() {
      return key == null || key.value() == null ? null : Keys.encode(key.schema(), key.value());
    }
  }

  RowAddress of(ConnectRecord<?> record, EvaluationContext context) {
    return new RowAddress(
        topic == null
            ? record.topic()
            : Records.topicName(topic.evaluateForRouting(context).value(), SelectOptions.TOPIC),
        key == null ? null : key.evaluateForRouting(context));
  }

  boolean movesRows() {
    return topic != null || key != null;
  }

  /** The clause that reads columns outside the record's key, or null if there is none. */
  @Nullable String clauseReadingRow(EvaluationContext context) {
    if (topic != null && !topic.findsAllInKey(context)) {
      return SelectOptions.TOPIC;
    }
    return key == null || key.findsAllInKey(context) ? null : "PARTITION BY";
  }

  /** The clause that reads a time, an offset or a header, or null if there is none. */
  @Nullable String clauseReadingPosition() {
    if (topic != null && topic.readsPosition()) {
      return SelectOptions.TOPIC;
    }
    return key != null && key.readsPosition() ? "PARTITION BY" : null;
  }

  /** The clause that needs more than a tombstone has, or null if there is none. */
  @Nullable String clauseBeyondKey(EvaluationContext context) {
    String clause = clauseReadingRow(context);
    return clause == null ? clauseReadingPosition() : clause;
  }
}
