package io.tenon.connect.it.campaign;

import io.tenon.connect.localstack.process.Unchecked;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.avro.io.EncoderFactory;

/** Avro events into a table with no key, where a repeat shows. */
final class EventFlow extends SinkFlow {
  private final List<String> model = new ArrayList<>();
  private volatile int schemaId;
  private int schemas;

  EventFlow(Rig rig, String name, Function<String, Target> place, Guarantee guarantee) {
    super(rig, name, place.apply(name), guarantee);
    target.execute(
        "CREATE TABLE t (n int, "
            + CHECK
            + ")"
            + (target.isClickHouse() ? " ENGINE = MergeTree ORDER BY n" : ""));
    set(
        "value.converter=AvroFormatConverter",
        "value.converter.schema.registry.url=" + rig.registry.url(rig.toRegistry.port()),
        "value.converter.basic.auth.user.info=tenon:" + Rig.REGISTRY_PASSWORD,
        "value.converter.http.read.timeout.ms=3000");
    evolve().run();
  }

  /**
   * Registers a schema. Once the result has run, records have it, and the workers must ask the
   * registry.
   */
  Runnable evolve() {
    int id =
        rig.registry.register(
            name + "-" + ++schemas,
            "{'type':'record','name':'%s_%s','fields':[{'name':'n','type':'long'}]}"
                .formatted(name, schemas)
                .replace('\'', '"'));
    return () -> schemaId = id;
  }

  @Override
  void sendGood(int number, Random random) {
    model.add(Integer.toString(number));
    send(number, number, message(number));
  }

  @Override
  void sendBad(int number, Random random) {
    send(
        number,
        number,
        List.of(new byte[] {7}, message(1L << 40), message(-1)).get(random.nextInt(3)));
  }

  @Override
  Verdict result() {
    return Verdict.of(model, target.rows("SELECT n FROM t"));
  }

  private byte[] message(long n) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).putInt(1, schemaId).array());
    Unchecked.run(() -> EncoderFactory.get().directBinaryEncoder(out, null).writeLong(n));
    return out.toByteArray();
  }
}
