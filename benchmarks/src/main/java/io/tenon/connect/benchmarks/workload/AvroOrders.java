package io.tenon.connect.benchmarks.workload;

import io.tenon.connect.localstack.kafka.SchemaRegistry;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Orders and their keys as Confluent's serializer writes them. */
final class AvroOrders {
  private static final Schema KEY =
      SchemaBuilder.record("Key").fields().requiredLong("id").endRecord();
  private static final Schema VALUE =
      SchemaBuilder.record("Order")
          .fields()
          .requiredLong("id")
          .requiredLong("customer_id")
          .requiredLong("seq")
          .requiredInt("product_id")
          .requiredInt("quantity")
          .requiredDouble("amount")
          .requiredString("status")
          .requiredString("country")
          .optionalString("note")
          .requiredBoolean("paid")
          .endRecord();

  private final int keyId;
  private final int valueId;

  AvroOrders(SchemaRegistry registry) {
    keyId = registry.register("orders-key", KEY.toString());
    valueId = registry.register("orders-value", VALUE.toString());
  }

  byte[] key(long id) {
    return framed(keyId, KEY, id);
  }

  byte[] value(ShopOrder order) {
    return framed(
        valueId,
        VALUE,
        order.id(),
        order.customerId(),
        order.seq(),
        order.productId(),
        order.quantity(),
        order.amount(),
        order.status(),
        order.country(),
        order.note(),
        order.paid());
  }

  private static byte[] framed(int id, Schema schema, @Nullable Object... values) {
    GenericData.Record record = new GenericData.Record(schema);
    IntStream.range(0, values.length).forEach(i -> record.put(i, values[i]));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(ByteBuffer.allocate(5).putInt(1, id).array());
    Unchecked.run(
        () ->
            new GenericDatumWriter<>(schema)
                .write(record, EncoderFactory.get().directBinaryEncoder(out, null)));
    return out.toByteArray();
  }
}
