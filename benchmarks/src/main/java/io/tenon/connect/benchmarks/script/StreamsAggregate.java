package io.tenon.connect.benchmarks.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tenon.connect.benchmarks.workload.JsonSerdes;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The aggregates in the DSL of Kafka Streams, run by a {@code PeerProcess}. Each line of input
 * names the kind of source, its topic and the output topic, or is {@code stop}. Only the amount
 * goes through the shuffle, the totals are stored as 16 bytes, and a table's topic is its own
 * changelog.
 */
public final class StreamsAggregate {
  record Totals(long orders, double total) {
    Totals add(double amount, int weight) {
      return new Totals(orders + weight, total + weight * amount);
    }
  }

  private static final Serde<Totals> STORED =
      Serdes.serdeFrom(
          (topic, totals) ->
              totals == null
                  ? null
                  : ByteBuffer.allocate(16).putLong(totals.orders).putDouble(totals.total).array(),
          (topic, bytes) ->
              bytes == null
                  ? null
                  : new Totals(
                      ByteBuffer.wrap(bytes).getLong(),
                      ByteBuffer.wrap(bytes).getDouble(Long.BYTES)));

  private StreamsAggregate() {}

  /** The argument is the broker. */
  public static void main(String[] arguments) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 3);
      try (KafkaStreams streams =
          application(arguments[0], words[0].equals("table"), words[1], words[2])) {
        streams.start();
        input.readLine();
      }
    }
  }

  private static KafkaStreams application(
      String broker, boolean isTable, String source, String output) {
    StreamsBuilder builder = new StreamsBuilder();
    Consumed<byte[], ShopOrder> orders =
        Consumed.with(Serdes.ByteArray(), JsonSerdes.of(ShopOrder.class));
    Grouped<Long, Double> amounts = Grouped.with(Serdes.Long(), Serdes.Double());
    KTable<Long, Totals> totals =
        isTable
            ? builder
                .table(source, orders)
                .groupBy((key, order) -> KeyValue.pair(order.customerId(), order.amount()), amounts)
                .aggregate(
                    () -> new Totals(0, 0),
                    (group, amount, sum) -> sum.add(amount, 1),
                    (group, amount, sum) -> sum.add(amount, -1),
                    Materialized.with(Serdes.Long(), STORED))
            : builder.stream(source, orders)
                .map((key, order) -> KeyValue.pair(order.customerId(), order.amount()))
                .groupByKey(amounts)
                .aggregate(
                    () -> new Totals(0, 0),
                    (group, amount, sum) -> sum.add(amount, 1),
                    Materialized.with(Serdes.Long(), STORED));
    totals
        .toStream()
        .to(output, Produced.with(JsonSerdes.of(Long.class), JsonSerdes.of(Totals.class)));
    Properties settings = new Properties();
    settings.put("application.id", "tenon-sql-" + output);
    settings.put("bootstrap.servers", broker);
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("commit.interval.ms", 500);
    settings.put("topology.optimization", "all");
    settings.put("statestore.cache.max.bytes", 64L << 20);
    settings.put("consumer.max.poll.records", 10_000);
    settings.put("consumer.max.partition.fetch.bytes", 16 << 20);
    settings.put("buffered.records.per.partition", 100_000);
    settings.put("producer.batch.size", 256 << 10);
    return new KafkaStreams(builder.build(settings), settings);
  }
}
