package io.tenon.connect.sql.execution;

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

/**
 * Sends a bad record to the dead-letter topic, or fails the task if errors are not tolerated. It
 * also sends late records to their topic, whatever is tolerated.
 */
public final class BadRecordPolicy {
  private final SqlOptions options;
  private final FragmentContext context;
  private final Map<String, TopicLimits> limits;
  private final Clock clock;

  public BadRecordPolicy(TaskEnvironment task, FragmentContext context) {
    this.context = context;
    options = task.options();
    limits = task.limits();
    clock = task.clock();
  }

  public void reject(TopicRecord record, BadRecordException cause) {
    send(record.key(), record.value(), headersOf(record), cause.at(record.toString()));
  }

  public void sendLate(TopicRecord record, String problem) {
    send(
        options.lateTopic(),
        record.key(),
        record.value(),
        headersOf(record),
        new BadRecordException(problem).at(record.toString()));
  }

  /** Reports rows that a shuffle has delivered too late. Only their key is known there. */
  public void sendLateRows(String statement, String key, String problem) {
    send(
        options.lateTopic(),
        key.getBytes(UTF_8),
        null,
        new RecordHeaders(),
        new BadRecordException(problem).at("a row of " + statement));
  }

  private static Headers headersOf(TopicRecord record) {
    Headers headers = new RecordHeaders(record.headers().toArray());
    DeadLetterHeaders.addPosition(
        headers, record.topic(), record.partition(), record.offset(), record.timestamp());
    return headers;
  }

  /**
   * Reports a group's or a join's row that cannot be computed. It has no one record, so the key
   * names it.
   */
  public void rejectRow(String statement, String key, BadRecordException cause) {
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
    send(topic, key, value, headers, cause);
  }

  private void send(
      String topic,
      byte @Nullable [] key,
      byte @Nullable [] value,
      Headers headers,
      BadRecordException cause) {
    DeadLetterHeaders.addCause(headers, options.connector(), cause);
    String refusal = limits.getOrDefault(topic, TopicLimits.NONE).refusal(key, value, headers, 0);
    if (refusal != null) {
      throw new ConnectException(
          cause.getMessage()
              + ". The topic "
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
