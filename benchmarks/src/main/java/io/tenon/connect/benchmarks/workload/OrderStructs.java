package io.tenon.connect.benchmarks.workload;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;

/** Orders as a source connector would give them to a converter. */
public final class OrderStructs {
  private static final Schema SCHEMA =
      SchemaBuilder.struct()
          .name("shop.Order")
          .field("id", Schema.INT64_SCHEMA)
          .field("customer_id", Schema.INT64_SCHEMA)
          .field("seq", Schema.INT64_SCHEMA)
          .field("product_id", Schema.INT32_SCHEMA)
          .field("quantity", Schema.INT32_SCHEMA)
          .field("amount", Schema.FLOAT64_SCHEMA)
          .field("status", Schema.STRING_SCHEMA)
          .field("country", Schema.STRING_SCHEMA)
          .field("note", Schema.OPTIONAL_STRING_SCHEMA)
          .field("paid", Schema.BOOLEAN_SCHEMA)
          .build();

  private OrderStructs() {}

  public static Struct of(ShopOrder order) {
    return new Struct(SCHEMA)
        .put("id", order.id())
        .put("customer_id", order.customerId())
        .put("seq", order.seq())
        .put("product_id", order.productId())
        .put("quantity", order.quantity())
        .put("amount", order.amount())
        .put("status", order.status())
        .put("country", order.country())
        .put("note", order.note())
        .put("paid", order.paid());
  }

  public static ShopOrder order(Struct struct) {
    return new ShopOrder(
        struct.getInt64("id"),
        struct.getInt64("customer_id"),
        struct.getInt64("seq"),
        struct.getInt32("product_id"),
        struct.getInt32("quantity"),
        struct.getFloat64("amount"),
        struct.getString("status"),
        struct.getString("country"),
        struct.getString("note"),
        struct.getBoolean("paid"));
  }
}
