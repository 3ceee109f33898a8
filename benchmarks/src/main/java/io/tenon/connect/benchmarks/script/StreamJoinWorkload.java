package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Orders, joined to the payments that follow them within 10 seconds.
 *
 * <p>There are as many payments as orders, and both are keyed by the order's id. A payment is for a
 * random order of the last 12 seconds, so a sixth of the payments match nothing, and an order may
 * have several.
 */
final class StreamJoinWorkload extends ModelledWorkload {
  private static final int ORDERS_PER_SECOND = 10_000;
  private static final int WITHIN_MILLIS = 10_000;
  private static final List<String> METHODS = List.of("card", "transfer", "voucher", "wallet");

  private final int orders;

  private record Payment(long id, long order, String method, double charged) {
    static Payment of(long id) {
      SplittableRandom random = new SplittableRandom(~id);
      return new Payment(
          id,
          id - random.nextInt(12 * ORDERS_PER_SECOND),
          METHODS.get(random.nextInt(METHODS.size())),
          random.nextInt(100_000) / 100.0);
    }

    String json() {
      return "{\"id\":" + id + ",\"method\":\"" + method + "\",\"charged\":" + charged + "}";
    }
  }

  StreamJoinWorkload(int records) {
    orders = records / 2;
  }

  @Override
  public void fill(SourceTopics sources) {
    for (int id = 0; id < orders; id++) {
      Payment payment = Payment.of(id);
      sources.send("orders", time(id), Long.toString(id), ShopOrder.of(id, id).json());
      sources.send("payments", time(id), Long.toString(payment.order), payment.json());
    }
  }

  @Override
  public String script(String prefix, String output) {
    return """
    CREATE STREAM orders (%3$s) WITH (KAFKA_TOPIC='%1$sorders', FORMAT='JSON');
    CREATE STREAM payments (order_id BIGINT KEY, id BIGINT, method STRING, charged DOUBLE)
      WITH (KAFKA_TOPIC='%1$spayments', FORMAT='JSON');
    CREATE STREAM %2$s AS
      SELECT o.id AS order_id, o.customer_id AS customer_id, o.amount AS amount,
        p.id AS payment_id, p.method AS method, p.charged AS charged
      FROM orders o JOIN payments p WITHIN (0 SECONDS, 10 SECONDS) GRACE PERIOD 1 SECOND
        ON o.id = p.order_id;
    """
        .formatted(prefix, output, ShopOrder.declarationWithId("KEY"));
  }

  @Override
  public List<Peer> peers() {
    return List.of(Peer.streams("stream-join"));
  }

  @Override
  protected ExpectedRows model() {
    return ExpectedRows.stream(
        "order_id, customer_id, amount, payment_id, method, charged",
        rows -> {
          for (int id = 0; id < orders; id++) {
            Payment payment = Payment.of(id);
            if (payment.order >= 0 && time(id) - time(payment.order) <= WITHIN_MILLIS) {
              ShopOrder order = ShopOrder.of(payment.order, payment.order);
              rows.add(
                  order.id(),
                  order.customerId(),
                  order.amount(),
                  id,
                  payment.method,
                  payment.charged);
            }
          }
        });
  }

  private static long time(long id) {
    return EventTime.of(id, ORDERS_PER_SECOND);
  }
}
