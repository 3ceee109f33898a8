package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.util.Collection;
import java.util.function.ObjLongConsumer;

/**
 * The count and the total of each customer's orders in windows of time. The orders are in order of
 * time, and are not keyed by their customer.
 */
abstract class WindowWorkload extends ModelledWorkload {
  private static final int PER_SECOND = 20_000;

  private final int records;
  private final int customers;
  private final String window;

  /** A row of the result, as the model builds it. */
  static final class Totals {
    private final long customer;
    private final long start;
    long end;
    private long orders;
    private long cents;

    Totals(long customer, long start, long end) {
      this.customer = customer;
      this.start = start;
      this.end = end;
    }

    void add(ShopOrder order) {
      orders++;
      cents += Math.round(100 * order.amount());
    }
  }

  WindowWorkload(int records, int customers, String window) {
    this.records = records;
    this.customers = customers;
    this.window = window;
  }

  /** Returns every window of every customer. */
  abstract Collection<Totals> windows();

  /** Gives each order and its time to the action. */
  final void forEachOrder(ObjLongConsumer<ShopOrder> action) {
    for (int id = 0; id < records; id++) {
      ShopOrder order = ShopOrder.of(id, id);
      action.accept(
          order.withCustomer(order.customerId() % customers), EventTime.of(id, PER_SECOND));
    }
  }

  @Override
  public final void fill(SourceTopics sources) {
    forEachOrder(
        (order, time) -> sources.send("orders", time, ShopOrder.key(order.id()), order.json()));
  }

  @Override
  public final String script(String prefix, String output) {
    return """
    CREATE STREAM orders (%s) WITH (KAFKA_TOPIC='%sorders', FORMAT='JSON');
    CREATE TABLE %s AS
      SELECT customer_id, WINDOWSTART AS window_start, WINDOWEND AS window_end,
        COUNT(*) AS orders, SUM(amount) AS total
      FROM orders WINDOW %s GROUP BY customer_id EMIT CHANGES;
    """
        .formatted(ShopOrder.DECLARATION, prefix, output, window);
  }

  @Override
  protected final ExpectedRows model() {
    return ExpectedRows.table(
        "customer_id, window_start, window_end, orders, total",
        rows -> {
          for (Totals row : windows()) {
            rows.add(row.customer, row.start, row.end, row.orders, row.cents / 100.0);
          }
        });
  }
}
