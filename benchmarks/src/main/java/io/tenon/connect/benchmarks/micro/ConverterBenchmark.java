package io.tenon.connect.benchmarks.micro;

import io.tenon.connect.benchmarks.harness.SingleThreadBenchmark;
import io.tenon.connect.benchmarks.workload.ConverterSide;
import io.tenon.connect.benchmarks.workload.Order;
import io.tenon.connect.benchmarks.workload.OrderStructs;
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
  public String codec;

  @Param("")
  public String registry;

  private final Struct[] orders = new Struct[ORDERS];
  private final byte[][] messages = new byte[ORDERS][];
  private Converter reader;
  private Converter writer;

  public ConverterBenchmark() {}

  /** Fails unless each order comes back as it went. */
  @Setup
  public void setUp() throws ReflectiveOperationException {
    reader = ConverterSide.valueOf(codec).open(registry, true);
    writer = ConverterSide.valueOf(codec).open(registry, false);
    for (int i = 0; i < ORDERS; i++) {
      Order order = Order.of(500_000 + i, 500_000 + i);
      orders[i] = OrderStructs.of(order);
      messages[i] = writer.fromConnectData(codec, orders[i].schema(), orders[i]);
      if (!OrderStructs.order((Struct) reader.toConnectData(codec, messages[i]).value())
          .equals(order)) {
        throw new IllegalStateException(codec + " changed " + order);
      }
    }
  }

  @Benchmark
  public SchemaAndValue read() {
    return reader.toConnectData(codec, messages[next()]);
  }

  @Benchmark
  public byte[] write() {
    Struct order = orders[next()];
    return writer.fromConnectData(codec, order.schema(), order);
  }
}
