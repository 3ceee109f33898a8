package io.tenon.connect.benchmarks.script.peer;

import io.tenon.connect.benchmarks.script.peer.StreamsAggregates.Sale;
import io.tenon.connect.benchmarks.workload.JoinedOrder;
import io.tenon.connect.benchmarks.workload.JoinedOrder.Customer;
import io.tenon.connect.benchmarks.workload.JsonSerdes;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.StreamJoined;

/**
 * The joins of orders, in the DSL of Kafka Streams. A job binds only the fields that it needs, its
 * shuffles and window stores are binary, and a table's topic is its own changelog.
 */
final class StreamsJoins {
  record Payment(long id, String method, double charged) {}

  record PaidOrder(long customerId, double amount, long paymentId, String method, double charged) {}

  record OrderState(long customerId, double amount, String status) {}

  record NamedOrder(double amount, String status, String name, String tier) {}

  private static final Serde<ShopOrder> ORDER =
      PeerSerdes.packed(
          (order, bytes) -> {
            bytes.putLong(order.id()).putLong(order.customerId()).putLong(order.seq());
            bytes.putInt(order.productId()).putInt(order.quantity()).putDouble(order.amount());
            PeerSerdes.putText(bytes, order.status());
            PeerSerdes.putText(bytes, order.country());
            PeerSerdes.putText(bytes, order.note()).put((byte) (order.paid() ? 1 : 0));
          },
          bytes ->
              new ShopOrder(
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getLong(),
                  bytes.getInt(),
                  bytes.getInt(),
                  bytes.getDouble(),
                  PeerSerdes.getText(bytes),
                  PeerSerdes.getText(bytes),
                  PeerSerdes.getNullableText(bytes),
                  bytes.get() == 1));
  private static final Serde<Sale> SALE =
      PeerSerdes.packed(
          (sale, bytes) -> bytes.putLong(sale.customerId()).putDouble(sale.amount()),
          bytes -> new Sale(bytes.getLong(), bytes.getDouble()));
  private static final Serde<Payment> PAYMENT =
      PeerSerdes.packed(
          (payment, bytes) ->
              PeerSerdes.putText(bytes.putLong(payment.id), payment.method)
                  .putDouble(payment.charged),
          bytes -> new Payment(bytes.getLong(), PeerSerdes.getText(bytes), bytes.getDouble()));

  private StreamsJoins() {}

  static void table(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("orders"), PeerSerdes.json(ShopOrder.class))
        .selectKey((key, order) -> ShopOrder.key(order.customerId()))
        .leftJoin(
            builder.table(job.topic("customers"), PeerSerdes.json(Customer.class)),
            (ShopOrder order, Customer customer) -> new JoinedOrder(order, customer),
            Joined.with(Serdes.String(), ORDER, null))
        .to(job.output(), produced(JoinedOrder.class));
  }

  static void globalTable(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("orders"), PeerSerdes.json(ShopOrder.class))
        .leftJoin(
            builder.globalTable(job.topic("customers"), PeerSerdes.json(Customer.class)),
            (key, order) -> ShopOrder.key(order.customerId()),
            (ShopOrder order, Customer customer) -> new JoinedOrder(order, customer))
        .to(job.output(), produced(JoinedOrder.class));
  }

  /** Both topics are keyed by the order's id, so there is no shuffle. */
  static void streams(StreamsBuilder builder, PeerJob job) {
    builder.stream(job.topic("orders"), PeerSerdes.json(Sale.class))
        .join(
            builder.stream(job.topic("payments"), PeerSerdes.json(Payment.class)),
            (Sale sale, Payment payment) ->
                new PaidOrder(
                    sale.customerId(), sale.amount(), payment.id, payment.method, payment.charged),
            JoinWindows.ofTimeDifferenceAndGrace(Duration.ofSeconds(10), PeerWindows.GRACE)
                .before(Duration.ZERO),
            StreamJoined.with(Serdes.String(), SALE, PAYMENT))
        .to(job.output(), produced(PaidOrder.class));
  }

  /** The tables are materialized by name, so that their caches merge the changes of a key. */
  static void foreignKey(StreamsBuilder builder, PeerJob job) {
    builder
        .table(job.topic("orders"), PeerSerdes.json(OrderState.class), Materialized.as("orders"))
        .join(
            builder.table(
                job.topic("customers"),
                PeerSerdes.json(Customer.class),
                Materialized.as("customers")),
            (OrderState order) -> ShopOrder.key(order.customerId),
            (OrderState order, Customer customer) ->
                new NamedOrder(order.amount, order.status, customer.name(), customer.tier()))
        .toStream()
        .to(job.output(), produced(NamedOrder.class));
  }

  private static <T> Produced<String, T> produced(Class<T> type) {
    return Produced.with(Serdes.String(), JsonSerdes.of(type));
  }
}
