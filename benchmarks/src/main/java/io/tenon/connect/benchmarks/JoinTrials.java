package io.tenon.connect.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.Topics;
import io.tenon.connect.localstack.Unchecked;
import java.time.Duration;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Runs of the join from a topic of orders to a topic of their own, whoever does the work. */
final class JoinTrials {
  static final String ORDERS = "join";
  static final int PRODUCER_BATCH = 256 << 10;

  private static final ObjectMapper JSON = new ObjectMapper();

  private final String broker;
  private final Topics topics;
  private final int spread;
  private int count;

  /** Fills the topic. With a {@code spread} above 1, customers are that much further apart. */
  JoinTrials(String broker, Topics topics, int spread) {
    this.broker = broker;
    this.topics = topics;
    this.spread = spread;
    topics.create(ORDERS, 1);
    for (int id = 0; id < Order.JOINED; id++) {
      topics.send(ORDERS, Order.key(id), order(id).json());
    }
    topics.flush();
  }

  /**
   * With the connector's defaults, and the worker's producer as it is or with the peers' batches.
   * Keys pass as bytes, as they do through the peers.
   */
  double runTenon(
      ConnectApi worker, String lookup, Map<String, String> options, boolean largeBatches) {
    Map<String, String> config = new HashMap<>();
    config.put("connector.class", "io.tenon.connect.transforms.StreamQueryConnector");
    config.put("source.bootstrap.servers", broker);
    config.put("source.topics", ORDERS);
    config.put("source.key.format.schema", "BYTES");
    config.put("source.value.format.schema", Order.DECLARATION);
    config.put("key.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    config.put("value.converter", Codec.TENON_JSON.className);
    config.put("stages", "join");
    if (largeBatches) {
      config.put("producer.override.batch.size", Integer.toString(PRODUCER_BATCH));
    }
    config.put("stages.join.type", lookup);
    options.forEach((option, value) -> config.put("stages.join." + option, value));
    return run(
        output -> {
          config.put("topic", output);
          worker.submit(output, config);
        },
        worker::checkHealthy,
        worker::delete);
  }

  /**
   * Records a second, from the first that is written to the last, by the broker's clock. A wrong
   * result throws.
   */
  double run(Consumer<String> start, Consumer<String> checkHealth, Consumer<String> stop) {
    String output = "joined-" + ++count;
    topics.create(output, 1, Map.of("message.timestamp.type", "LogAppendTime"));
    start.accept(output);
    Trials.await(
        () -> topics.size(output) >= Order.JOINED,
        () -> checkHealth.accept(output),
        Duration.ofMillis(500));
    stop.accept(output);
    LongSummaryStatistics written = new LongSummaryStatistics();
    topics.scan(
        output,
        record -> {
          check(record);
          written.accept(record.timestamp());
        });
    topics.delete(output);
    return Order.JOINED * 1e3 / (written.getMax() - written.getMin());
  }

  private void check(ConsumerRecord<byte[], byte[]> record) {
    Order order = order(record.offset());
    ObjectNode expected = (ObjectNode) Unchecked.call(() -> JSON.readTree(order.json()));
    expected
        .put("name", Customers.name(order.customerId()))
        .put("tier", Customers.tier(order.customerId()));
    JsonNode found = Unchecked.call(() -> JSON.readTree(record.value()));
    if (record.offset() >= Order.JOINED
        || !expected.equals(
            (a, b) ->
                a.equals(b) || (a.isNumber() && b.isNumber() && a.asDouble() == b.asDouble())
                    ? 0
                    : 1,
            found)) {
      throw new IllegalStateException("Expected " + expected + ", found " + found);
    }
  }

  private Order order(long id) {
    Order order = Order.of(id, id);
    return order.withCustomer(order.customerId() * spread + id % spread);
  }
}
