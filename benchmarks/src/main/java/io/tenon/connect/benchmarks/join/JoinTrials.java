package io.tenon.connect.benchmarks.join;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.benchmarks.harness.TopicTrial;
import io.tenon.connect.benchmarks.workload.ConverterCandidate;
import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.benchmarks.workload.Workload;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.Topics;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Runs a join from a topic of orders to a new output topic, in Tenon or in a peer, and checks the
 * output.
 */
public final class JoinTrials {
  static final String ORDERS = "join";
  public static final int PRODUCER_BATCH = 256 << 10;

  private final String broker;
  private final Topics topics;
  private final String orders;
  private final int records;
  private final int spread;
  private int count;

  /**
   * Fills the topic of orders. A {@code spread} above 1 spreads the orders over that many times as
   * many customers.
   */
  JoinTrials(String broker, Topics topics, int spread) {
    this(broker, topics, ORDERS, ShopOrder.JOINED, spread);
  }

  private JoinTrials(String broker, Topics topics, String orders, int records, int spread) {
    this.broker = broker;
    this.topics = topics;
    this.orders = orders;
    this.records = records;
    this.spread = spread;
    topics.create(orders, 1);
    for (int id = 0; id < records; id++) {
      topics.send(orders, ShopOrder.key(id), order(id).json());
    }
    topics.flush();
  }

  /** Returns trials with ten times as many orders and customers. */
  static JoinTrials large(String broker, Topics topics) {
    return new JoinTrials(
        broker, topics, ORDERS + "-large", Workload.LARGE * ShopOrder.JOINED, Workload.LARGE);
  }

  /**
   * Runs the join with the connector's defaults. The producer has either the worker's default batch
   * size or the one that the peers use. Keys pass through as bytes, as they do in the peers.
   */
  double runTenon(
      ConnectApi worker, String lookup, Map<String, String> options, boolean largeBatches) {
    Map<String, String> config = new HashMap<>();
    config.put("connector.class", "io.tenon.connect.transforms.StreamQueryConnector");
    config.put("source.bootstrap.servers", broker);
    config.put("source.topics", orders);
    config.put("source.key.format.schema", "BYTES");
    config.put("source.value.format.schema", ShopOrder.DECLARATION);
    config.put("key.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    config.put("value.converter", ConverterCandidate.TENON_JSON.className);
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

  /** See {@link TopicTrial#speed}. */
  double run(Consumer<String> start, Consumer<String> checkHealth, Consumer<String> stop) {
    return new TopicTrial(topics, orders + "-" + ++count, records)
        .speed(start, checkHealth, stop, this::expected);
  }

  private JsonNode expected(long offset) {
    ShopOrder order = order(offset);
    return order
        .tree()
        .put("name", Customers.name(order.customerId()))
        .put("tier", Customers.tier(order.customerId()));
  }

  private ShopOrder order(long id) {
    ShopOrder order = ShopOrder.of(id, id);
    return order.withCustomer(order.customerId() * spread + id % spread);
  }
}
