package io.tenon.connect.benchmarks.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Unchecked;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** One run of a job that writes JSON to a new topic of one partition. */
public record TopicTrial(Topics topics, String output, int records) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * Returns the records per second, timed by the broker from the first record written to the last.
   * Throws if the output is wrong. The three callbacks are given the output topic's name.
   *
   * @param expected the value at each offset
   */
  public double speed(
      Consumer<String> start,
      Consumer<String> checkHealth,
      Consumer<String> stop,
      LongFunction<JsonNode> expected) {
    topics.create(output, 1, Map.of("message.timestamp.type", "LogAppendTime"));
    start.accept(output);
    SinkTrials.await(
        () -> topics.size(output) >= records,
        () -> checkHealth.accept(output),
        Duration.ofMillis(500));
    stop.accept(output);
    LongSummaryStatistics written = new LongSummaryStatistics();
    topics.scan(
        output,
        record -> {
          check(record, expected.apply(record.offset()));
          written.accept(record.timestamp());
        });
    topics.delete(output);
    return records * 1e3 / (written.getMax() - written.getMin());
  }

  private void check(ConsumerRecord<byte[], byte[]> record, JsonNode expected) {
    JsonNode found = Unchecked.call(() -> JSON.readTree(record.value()));
    if (record.offset() >= records
        || !expected.equals(
            (a, b) ->
                a.equals(b) || (a.isNumber() && b.isNumber() && a.asDouble() == b.asDouble())
                    ? 0
                    : 1,
            found)) {
      throw new IllegalStateException("Expected " + expected + ", found " + found);
    }
  }
}
