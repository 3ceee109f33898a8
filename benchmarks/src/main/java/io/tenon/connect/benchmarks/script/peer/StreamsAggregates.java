package io.tenon.connect.benchmarks.script.peer;

import io.tenon.connect.benchmarks.workload.JsonSerdes;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Windowed;

/**
 * The count and the total of each customer's orders, in the DSL of Kafka Streams. Only the amount
 * goes through the shuffle, the totals are stored as 16 bytes, and a table's topic is its own
 * changelog.
 */
final class StreamsAggregates {
  record Totals(long orders, double total) {
    Totals add(double amount, long count) {
      return new Totals(orders + count, total + amount);
    }
  }

  record Sale(long customerId, double amount) {}

  record WindowTotals(long windowStart, long windowEnd, long orders, double total) {}

  private static final Totals NONE = new Totals(0, 0);
  private static final Serde<Totals> STORED =
      PeerSerdes.packed(
          (totals, bytes) -> bytes.putLong(totals.orders).putDouble(totals.total),
          bytes -> new Totals(bytes.getLong(), bytes.getDouble()));
  private static final Grouped<Long, Double> AMOUNTS = Grouped.with(Serdes.Long(), Serdes.Double());

  private StreamsAggregates() {}

  static void overStream(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("orders"), orders())
        .map((key, order) -> KeyValue.pair(order.customerId(), order.amount()))
        .groupByKey(AMOUNTS)
        .aggregate(() -> NONE, StreamsAggregates::add, Materialized.with(Serdes.Long(), STORED))
        .toStream()
        .to(job.output(), Produced.with(PeerSerdes.JSON_LONG, JsonSerdes.of(Totals.class)));
  }

  static void overTable(StreamsBuilder builder, PeerJob job) {
    builder
        .table(job.topic("orders"), orders())
        .groupBy((key, order) -> KeyValue.pair(order.customerId(), order.amount()), AMOUNTS)
        .aggregate(
            () -> NONE,
            StreamsAggregates::add,
            (customer, amount, sum) -> sum.add(-amount, -1),
            Materialized.with(Serdes.Long(), STORED))
        .toStream()
        .to(job.output(), Produced.with(PeerSerdes.JSON_LONG, JsonSerdes.of(Totals.class)));
  }

  static void hopping(StreamsBuilder builder, PeerJob job) {
    write(
        sales(builder, job)
            .windowedBy(PeerWindows.HOPPING)
            .aggregate(
                () -> NONE, StreamsAggregates::add, Materialized.with(Serdes.Long(), STORED)),
        PeerSerdes.timeWindowed(PeerSerdes.JSON_LONG),
        job);
  }

  static void sessions(StreamsBuilder builder, PeerJob job) {
    write(
        sales(builder, job)
            .windowedBy(PeerWindows.sessions(5))
            .aggregate(
                () -> NONE,
                StreamsAggregates::add,
                (customer, one, other) -> one.add(other.total, other.orders),
                Materialized.with(Serdes.Long(), STORED)),
        PeerSerdes.sessionWindowed(),
        job);
  }

  private static Consumed<byte[], ShopOrder> orders() {
    return Consumed.with(Serdes.ByteArray(), JsonSerdes.of(ShopOrder.class));
  }

  private static KGroupedStream<Long, Double> sales(StreamsBuilder builder, PeerJob job) {
    return builder.stream(job.topic("orders"), PeerSerdes.json(Sale.class))
        .map((key, sale) -> KeyValue.pair(sale.customerId, sale.amount))
        .groupByKey(AMOUNTS);
  }

  private static Totals add(Long customer, Double amount, Totals sum) {
    return sum.add(amount, 1);
  }

  private static void write(
      KTable<Windowed<Long>, Totals> windows, Serde<Windowed<Long>> keys, PeerJob job) {
    windows
        .mapValues(
            (key, sum) ->
                new WindowTotals(key.window().start(), key.window().end(), sum.orders, sum.total))
        .toStream()
        .to(job.output(), Produced.with(keys, JsonSerdes.of(WindowTotals.class)));
  }
}
