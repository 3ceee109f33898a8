package io.tenon.connect.benchmarks.micro;

import io.tenon.connect.benchmarks.harness.SingleThreadBenchmark;
import io.tenon.connect.benchmarks.workload.ConverterCandidate;
import io.tenon.connect.benchmarks.workload.OrderStructs;
import io.tenon.connect.benchmarks.workload.ShopOrder;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** One converter on one thread, reading or writing a thousand different orders in turn. */
@SuppressWarnings("NullAway.Init") // JMH sets the parameters, and calls setUp.
public class ConverterBenchmark extends SingleThreadBenchmark {

  @Param("TENON_JSON")
  public String candidate;

  @Param("")
  public String registry;

  private final Struct[] orders = new Struct[ORDERS];
  private final byte[][] messages = new byte[ORDERS][];
  private Converter reader;
  private Converter writer;

  public ConverterBenchmark() {}

  /** Fails unless each order survives a round trip unchanged. */
  @Setup
  public void setUp() throws ReflectiveOperationException {
    reader = ConverterCandidate.valueOf(candidate).open(registry, true);
    writer = ConverterCandidate.valueOf(candidate).open(registry, false);
    for (int i = 0; i < ORDERS; i++) {
      ShopOrder order = ShopOrder.of(500_000 + i, 500_000 + i);
      orders[i] = OrderStructs.of(order);
      messages[i] = writer.fromConnectData(candidate, orders[i].schema(), orders[i]);
      if (!OrderStructs.order((Struct) reader.toConnectData(candidate, messages[i]).value())
          .equals(order)) {
        throw new IllegalStateException(candidate + " changed " + order);
      }
    }
  }

  @Benchmark
  public SchemaAndValue read() {
    return reader.toConnectData(candidate, messages[next()]);
  }

  @Benchmark
  public byte[] write() {
    Struct order = orders[next()];
    return writer.fromConnectData(candidate, order.schema(), order);
  }
}
