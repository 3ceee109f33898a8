package io.tenon.connect.transforms.select;

import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.transforms.sql.Formula;
import io.tenon.connect.transforms.sql.Input;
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
record Placement(Formula.@Nullable Compiled topic, Formula.@Nullable Compiled key) {
  static final Placement UNCHANGED = new Placement(null, null);

  /** Where a row goes. Its key is null if it keeps the record's. */
  record Place(String topic, @Nullable SchemaAndValue key) {
    /** Whether a row that is written here replaces one that was written there. */
    boolean isSameAs(Place other) {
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

  Place of(ConnectRecord<?> record, Input input) {
    return new Place(
        topic == null
            ? record.topic()
            : Records.topicName(topic.place(input).value(), QueryOptions.TOPIC),
        key == null ? null : key.place(input));
  }

  boolean movesRows() {
    return topic != null || key != null;
  }

  /** The clause that reads columns outside the record's key, or null if there is none. */
  @Nullable String clauseReadingRow(Input input) {
    if (topic != null && !topic.findsAllInKey(input)) {
      return QueryOptions.TOPIC;
    }
    return key == null || key.findsAllInKey(input) ? null : "PARTITION BY";
  }

  /** The clause that reads a time, an offset or a header, or null if there is none. */
  @Nullable String clauseReadingPosition() {
    if (topic != null && topic.readsPosition()) {
      return QueryOptions.TOPIC;
    }
    return key != null && key.readsPosition() ? "PARTITION BY" : null;
  }

  /** The clause that needs more than a tombstone has, or null if there is none. */
  @Nullable String clauseBeyondKey(Input input) {
    String clause = clauseReadingRow(input);
    return clause == null ? clauseReadingPosition() : clause;
  }
}
