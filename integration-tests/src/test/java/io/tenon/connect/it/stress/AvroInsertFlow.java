package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.process.Unchecked;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.avro.io.EncoderFactory;

/** Inserts Avro events into a table with no key, so that a duplicate is visible. */
final class AvroInsertFlow extends SinkFlow {
  private final List<String> model = new ArrayList<>();
  private volatile int schemaId;
  private int schemas;

  AvroInsertFlow(
      CampaignServers servers,
      String name,
      Function<String, FlowDatabase> createDatabase,
      Guarantee guarantee) {
    super(servers, name, createDatabase.apply(name), guarantee);
    database.execute(
        "CREATE TABLE t (n int, "
            + CHECK
            + ")"
            + (database.isClickHouse() ? " ENGINE = MergeTree ORDER BY n" : ""));
    set(
        "value.converter=AvroFormatConverter",
        "value.converter.schema.registry.url=" + servers.registry.url(servers.toRegistry.port()),
        "value.converter.basic.auth.user.info=tenon:" + CampaignServers.REGISTRY_PASSWORD,
        "value.converter.http.read.timeout.ms=3000");
    evolve().run();
  }

  /**
   * Registers a new schema, and returns an action that makes further records use it. The workers
   * must then fetch that schema from the registry.
   */
  Runnable evolve() {
    int id =
        servers.registry.register(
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
  ResultDiff diff() {
    return ResultDiff.of(model, database.rows("SELECT n FROM t"));
  }

  private byte[] message(long n) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).putInt(1, schemaId).array());
    Unchecked.run(() -> EncoderFactory.get().directBinaryEncoder(out, null).writeLong(n));
    return out.toByteArray();
  }
}
