package io.tenon.connect.benchmarks.micro;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.benchmarks.harness.SingleThreadBenchmark;
import io.tenon.connect.benchmarks.workload.OrderStructs;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import io.tenon.connect.localstack.fixture.Data;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Five expressions and a WHERE. Every order passes, so that each is projected. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameter, and calls setUp.
public class SelectBenchmark extends SingleThreadBenchmark {
  private static final String SQL =
      "SELECT id, quantity * amount AS total, UCASE(status) AS state, country || '-' ||"
          + " CAST(product_id AS STRING) AS item, CASE WHEN paid THEN 'paid' ELSE COALESCE(note,"
          + " 'open') END AS remark FROM orders WHERE quantity > 0 AND status <> 'void' EMIT"
          + " CHANGES";

  @Param("Struct")
  public String form;

  private final SinkRecord[] orders = new SinkRecord[ORDERS];
  private Transformation<SinkRecord> select;

  public SelectBenchmark() {}

  /** Fails unless each result is right. */
  @Setup
  public void setUp() throws ReflectiveOperationException {
    select = transform("io.tenon.connect.transforms.Select", Map.of("sql", SQL));
    for (int i = 0; i < ORDERS; i++) {
      ShopOrder order = ShopOrder.of(i, i);
      orders[i] =
          Data.record(
              "orders", 0, i, null, form.equals("map") ? order.json() : OrderStructs.of(order));
      Object row = select.apply(orders[i]).value();
      List<?> found =
          row instanceof Struct struct
              ? struct.schema().fields().stream().map(struct::get).toList()
              : List.copyOf(((Map<?, ?>) row).values());
      List<?> expected =
          List.of(
              order.id(),
              order.quantity() * order.amount(),
              order.status().toUpperCase(Locale.ROOT),
              order.country() + "-" + order.productId(),
              order.paid() ? "paid" : requireNonNullElse(order.note(), "open"));
      if (!found.equals(expected)) {
        throw new IllegalStateException("Expected " + expected + ", found " + found);
      }
    }
  }

  @Benchmark
  public SinkRecord select() {
    return select.apply(orders[next()]);
  }
}
