package io.tenon.connect.benchmarks.script;

import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.util.List;

/** A stream of orders, left-joined to the table of their 200,000 customers. */
final class TableJoinWorkload extends ModelledWorkload {
  private final int records;

  TableJoinWorkload(int records) {
    this.records = records;
  }

  /** Every order is later than every customer, so it finds its customer in any product. */
  @Override
  public void fill(SourceTopics sources) {
    sources.fillCustomers();
    long time = System.currentTimeMillis() + 1;
    for (int id = 0; id < records; id++) {
      sources.send("orders", time, ShopOrder.key(id), ShopOrder.of(id, id).json());
    }
  }

  @Override
  public String script(String prefix, String output) {
    return """
    CREATE STREAM orders (%3$s) WITH (KAFKA_TOPIC='%1$sorders', FORMAT='JSON');
    CREATE TABLE customers (id BIGINT PRIMARY KEY, name STRING, tier STRING)
      WITH (KAFKA_TOPIC='%1$scustomers', FORMAT='JSON');
    CREATE STREAM %2$s AS
      SELECT o.customer_id AS customer, o.id AS id, AS_VALUE(o.customer_id) AS customer_id,
        o.seq AS seq, o.product_id AS product_id, o.quantity AS quantity, o.amount AS amount,
        o.status AS status, o.country AS country, o.note AS note, o.paid AS paid,
        c.name AS name, c.tier AS tier
      FROM orders o LEFT JOIN customers c ON o.customer_id = c.id;
    """
        .formatted(prefix, output, ShopOrder.DECLARATION);
  }

  /** A global table needs no shuffle, because every instance holds all of it. */
  @Override
  public List<Peer> peers() {
    return List.of(
        Peer.streams("table-join"),
        new Peer("Streams, global", Peer.Engine.STREAMS, "global-table-join"));
  }

  @Override
  protected ExpectedRows model() {
    return ExpectedRows.stream(
        "id, customer_id, seq, product_id, quantity, amount, status, country, note, paid, name,"
            + " tier",
        rows -> {
          for (int id = 0; id < records; id++) {
            ShopOrder o = ShopOrder.of(id, id);
            rows.add(
                id,
                o.customerId(),
                o.seq(),
                o.productId(),
                o.quantity(),
                o.amount(),
                o.status(),
                o.country(),
                o.note(),
                o.paid(),
                Customers.name(o.customerId()),
                Customers.tier(o.customerId()));
          }
        });
  }
}
