package io.tenon.connect.benchmarks.micro;

import io.tenon.connect.benchmarks.harness.SingleThreadBenchmark;
import io.tenon.connect.benchmarks.join.JdbcLookupComparison;
import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.benchmarks.workload.OrderStructs;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.transforms.Transformation;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * JdbcLookup as a transform on one thread. Every customer is cached, and the customers are looked
 * up in scattered order.
 */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls setUp.
public class LookupBenchmark extends SingleThreadBenchmark {

  /** Coprime with the number of customers, so that every customer is visited. */
  private static final int STRIDE = 123_457;

  @Param("PARTIAL")
  public String cache;

  @Param("")
  public String database;

  /** The file to which the setup writes the heap size of one cached row, in bytes. */
  @Param("")
  public String report;

  private final SinkRecord[] orders = new SinkRecord[ORDERS];
  private Transformation<SinkRecord> lookup;
  private Field customerField;
  private long customer;

  public LookupBenchmark() {}

  /** Fills the cache, and fails unless each order gets its customer. */
  @Setup
  public void setUp() throws ReflectiveOperationException, IOException {
    for (int i = 0; i < ORDERS; i++) {
      Struct order = OrderStructs.of(ShopOrder.of(i, i));
      orders[i] = new SinkRecord("orders", 0, null, null, order.schema(), order, i);
    }
    customerField = orders[0].valueSchema().field("customer_id");
    // An uncached lookup runs first, so that classes and connections are already on the heap when
    // its baseline is measured.
    try (Transformation<SinkRecord> uncached = open("NONE")) {
      uncached.apply(orders[0]);
      long before = heapInUse();
      lookup = open(cache);
      for (int i = 0; i < ShopOrder.CUSTOMERS; i++) {
        if (!((Struct) join().value()).get("name").equals(Customers.name(customer))) {
          throw new IllegalStateException("Customer " + customer + " was joined wrongly");
        }
      }
      Files.writeString(
          Path.of(report), Long.toString((heapInUse() - before) / ShopOrder.CUSTOMERS));
    }
  }

  @TearDown
  public void tearDown() {
    lookup.close();
  }

  /** The order is in the CPU cache, as it would be after a converter, and its customer is not. */
  @Benchmark
  public SinkRecord join() {
    SinkRecord order = orders[next()];
    customer = (customer + STRIDE) % ShopOrder.CUSTOMERS;
    ((Struct) order.value()).put(customerField, customer);
    return lookup.apply(order);
  }

  private Transformation<SinkRecord> open(String kind) throws ReflectiveOperationException {
    return transform(JdbcLookupComparison.LOOKUP, Customers.lookup(database, kind));
  }

  private static long heapInUse() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
