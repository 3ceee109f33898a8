package io.tenon.connect.clickhouse.recovery;

import io.tenon.connect.clickhouse.insert.InsertRequest;
import io.tenon.connect.clickhouse.insert.InsertSender;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.core.store.Insert;
import io.tenon.connect.core.store.StreamInsert;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/**
 * A fenced insert with its encoded body.
 *
 * @param digests a checksum of each stream's rows. It shows whether rows that were rebuilt from
 *     Kafka equal the rows that were first sent
 */
record EncodedInsert(Insert insert, InsertRequest request, ByteBuffer body, List<String> digests) {
  static EncodedInsert of(ClickHouseTable table, StreamInsert rows, String fence) {
    Insert insert = rows.insert();
    InsertRequest request = new InsertRequest(table, insert.columns(), insert.partial(), fence);
    List<Checksum> checksums =
        Stream.<Checksum>generate(CRC32C::new).limit(rows.streams().size()).toList();
    ByteBuffer body =
        request.body(insert.rows(), row -> checksums.get(rows.streamOfRow().applyAsInt(row)));
    return new EncodedInsert(
        insert,
        request,
        body,
        checksums.stream().map(checksum -> Long.toHexString(checksum.getValue())).toList());
  }

  InsertSender.Statement statement(
      String into, String token, InsertMetadata metadata, Map<String, String> settings) {
    return new InsertSender.Statement(
        request, insert.rows(), into, body, token, metadata.queryId(), settings);
  }
}
