package io.tenon.connect.sql.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.core.cluster.DeadLetterHeaders;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.format.TopicRecord;
import java.util.Map;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Sends a bad record to the dead-letter topic, or fails the task if errors are not tolerated. */
final class BadRecordPolicy {
  private final SqlOptions options;
  private final FragmentContext context;
  private final Map<String, TopicLimits> limits;
  private final Clock clock;

  BadRecordPolicy(TaskEnvironment task, FragmentContext context) {
    this.context = context;
    options = task.options();
    limits = task.limits();
    clock = task.clock();
  }

  void reject(TopicRecord record, BadRecordException cause) {
    Headers headers = new RecordHeaders(record.headers().toArray());
    DeadLetterHeaders.addPosition(
        headers, record.topic(), record.partition(), record.offset(), record.timestamp());
    send(record.key(), record.value(), headers, cause.at(record.toString()));
  }

  /** Reports a group whose row cannot be computed. It has no one record, so the key names it. */
  void rejectGroup(String statement, String key, BadRecordException cause) {
    send(key.getBytes(UTF_8), null, new RecordHeaders(), cause.at("a row of " + statement));
  }

  private void send(
      byte @Nullable [] key, byte @Nullable [] value, Headers headers, BadRecordException cause) {
    String topic = options.deadLetterTopic();
    if (topic == null) {
      throw new ConnectException(
          cause.getMessage()
              + ". To go on past bad records, set "
              + SqlOptions.DEAD_LETTERS
              + " as well as errors.tolerance=all",
          cause);
    }
    DeadLetterHeaders.addCause(headers, options.connector(), cause);
    String refusal = limits.getOrDefault(topic, TopicLimits.NONE).refusal(key, value, headers, 0);
    if (refusal != null) {
      throw new ConnectException(
          cause.getMessage()
              + ". The dead-letter topic "
              + topic
              + " would refuse "
              + refusal
              + "; change that setting, and restart the task",
          cause);
    }
    // With an old record's own timestamp, retention could delete the dead letter at once.
    context.send(topic, key, value, clock.millis(), headers);
  }
}
