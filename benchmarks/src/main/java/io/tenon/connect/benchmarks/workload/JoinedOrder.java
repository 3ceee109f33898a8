package io.tenon.connect.benchmarks.workload;

import org.jspecify.annotations.Nullable;

/** An order with its customer's columns, as the Kafka Streams peers write it. */
public record JoinedOrder(
    long id,
    long customerId,
    long seq,
    int productId,
    int quantity,
    double amount,
    String status,
    String country,
    @Nullable String note,
    boolean paid,
    String name,
    String tier) {

  /** The value of a record in the customers' topic. */
  public record Customer(String name, String tier) {}

  public JoinedOrder(ShopOrder o, Customer c) {
    this(
        o.id(),
        o.customerId(),
        o.seq(),
        o.productId(),
        o.quantity(),
        o.amount(),
        o.status(),
        o.country(),
        o.note(),
        o.paid(),
        c.name,
        c.tier);
  }
}
