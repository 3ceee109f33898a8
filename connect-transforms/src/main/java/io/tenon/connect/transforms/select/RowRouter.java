package io.tenon.connect.transforms.select;

import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.sql.eval.EvaluationContext;
import io.tenon.connect.sql.plan.ScalarExpression;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/**
 * Computes the new topic and key of a row. Not thread-safe.
 *
 * @param topic null to keep the record's topic
 * @param key null to keep the record's key
 */
record RowRouter(
    ScalarExpression.@Nullable Compiled topic, ScalarExpression.@Nullable Compiled key) {
  static final RowRouter UNCHANGED = new RowRouter(null, null);

  /** The topic and key that a row is sent to. The key is null if the record keeps its own. */
  record RowAddress(String topic, @Nullable SchemaAndValue key) {
    /** Returns whether a row at this address replaces a row at the other. */
    boolean isSameAs(RowAddress other) {
      return Objects.equals(topic, other.topic) && Arrays.equals(keyBytes(), other.keyBytes());
    }

    /**
     * Returns whether the new key is null. No table stores such a row, so it needs no retraction.
     */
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

  /** Returns the clause that reads columns outside the record's key, or null if none does. */
  @Nullable String clauseReadingRow(EvaluationContext context) {
    if (topic != null && !topic.findsAllInKey(context)) {
      return SelectOptions.TOPIC;
    }
    return key == null || key.findsAllInKey(context) ? null : "PARTITION BY";
  }

  /** Returns the clause that reads a time, an offset or a header, or null if none does. */
  @Nullable String clauseReadingPosition() {
    if (topic != null && topic.readsPosition()) {
      return SelectOptions.TOPIC;
    }
    return key != null && key.readsPosition() ? "PARTITION BY" : null;
  }

  /** Returns the clause that cannot be evaluated on a tombstone, or null if both can. */
  @Nullable String clauseBeyondKey(EvaluationContext context) {
    String clause = clauseReadingRow(context);
    return clause == null ? clauseReadingPosition() : clause;
  }
}
