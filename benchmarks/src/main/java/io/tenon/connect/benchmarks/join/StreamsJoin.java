package io.tenon.connect.benchmarks.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.benchmarks.harness.PeerProcess;
import io.tenon.connect.benchmarks.workload.JoinedOrder;
import io.tenon.connect.benchmarks.workload.JoinedOrder.Customer;
import io.tenon.connect.benchmarks.workload.JsonSerdes;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.state.Stores;

/**
 * The join in Kafka Streams, run by a {@link PeerProcess}. Each line of input names a store type
 * and the output topic, or is {@code stop}.
 */
public final class StreamsJoin {
  private StreamsJoin() {}

  /** The arguments are the broker, and the topics of the orders and the customers. */
  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 2);
      try (KafkaStreams streams = application(arguments, words[0], words[1])) {
        streams.start();
        input.readLine();
      }
    }
  }

  private static KafkaStreams application(String[] arguments, String store, String output) {
    StreamsBuilder builder = new StreamsBuilder();
    GlobalKTable<String, Customer> customers =
        builder.globalTable(
            arguments[2],
            Consumed.with(Serdes.String(), JsonSerdes.of(Customer.class)),
            Materialized.as(
                store.equals("memory")
                    ? Stores.inMemoryKeyValueStore("customers")
                    : Stores.persistentKeyValueStore("customers")));
    builder.stream(arguments[1], Consumed.with(Serdes.ByteArray(), JsonSerdes.of(ShopOrder.class)))
        .leftJoin(
            customers,
            (key, order) -> ShopOrder.key(order.customerId()),
            (ShopOrder order, Customer customer) -> new JoinedOrder(order, customer))
        .to(output, Produced.with(Serdes.ByteArray(), JsonSerdes.of(JoinedOrder.class)));
    Properties settings = new Properties();
    settings.put("application.id", output);
    settings.put("bootstrap.servers", arguments[0]);
    settings.put("consumer.max.poll.records", "10000");
    settings.put("consumer.max.partition.fetch.bytes", 16 << 20);
    settings.put("buffered.records.per.partition", "100000");
    settings.put("producer.batch.size", JoinTrials.PRODUCER_BATCH);
    return new KafkaStreams(builder.build(), settings);
  }
}
