package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A table of orders, joined to a table of customers, while both change.
 *
 * <p>There is an order for every ten records, and a customer for every five orders. The customers
 * come first. After them, a tenth of the records rename a random customer, and the others write a
 * random order. Of those, 5% are tombstones, and 10% move the order to another customer.
 */
final class ForeignKeyWorkload extends ModelledWorkload {
  private static final int PER_SECOND = 20_000;

  private final int records;
  private final @Nullable ShopOrder[] orders;
  private final String[] names;

  ForeignKeyWorkload(int records) {
    this.records = records;
    orders = new ShopOrder[records / 10];
    names = new String[records / 50];
  }

  @Override
  public void fill(SourceTopics sources) {
    SplittableRandom random = new SplittableRandom(1);
    for (int seq = 0; seq < records; seq++) {
      long time = EventTime.of(seq, PER_SECOND);
      if (seq < names.length || random.nextInt(10) == 0) {
        int id = seq < names.length ? seq : random.nextInt(names.length);
        names[id] = Customers.name(seq);
        sources.send("customers", time, ShopOrder.key(id), Customers.json(names[id], id));
      } else {
        int id = random.nextInt(orders.length);
        ShopOrder order = change(id, seq, random);
        orders[id] = order;
        sources.send("orders", time, ShopOrder.key(id), order == null ? null : order.json());
      }
    }
  }

  private @Nullable ShopOrder change(int id, int seq, SplittableRandom random) {
    int percentile = random.nextInt(100);
    if (percentile < 5) {
      return null;
    }
    ShopOrder former = orders[id];
    return ShopOrder.of(id, seq)
        .withCustomer(
            former == null || percentile < 15 ? random.nextInt(names.length) : former.customerId());
  }

  @Override
  public String script(String prefix, String output) {
    return """
    CREATE TABLE orders (%3$s) WITH (KAFKA_TOPIC='%1$sorders', FORMAT='JSON');
    CREATE TABLE customers (id BIGINT PRIMARY KEY, name STRING, tier STRING)
      WITH (KAFKA_TOPIC='%1$scustomers', FORMAT='JSON');
    CREATE TABLE %2$s AS
      SELECT o.id AS id, o.amount AS amount, o.status AS status, c.name AS name, c.tier AS tier
      FROM orders o JOIN customers c ON o.customer_id = c.id;
    """
        .formatted(prefix, output, ShopOrder.declarationWithId("PRIMARY KEY"));
  }

  @Override
  public List<Peer> peers() {
    return List.of(Peer.streams("foreign-key"));
  }

  @Override
  protected ExpectedRows model() {
    return ExpectedRows.table(
        "id, amount, status, name, tier",
        rows -> {
          for (ShopOrder order : orders) {
            if (order != null) {
              int customer = (int) order.customerId();
              rows.add(
                  order.id(),
                  order.amount(),
                  order.status(),
                  names[customer],
                  Customers.tier(customer));
            }
          }
        });
  }
}
