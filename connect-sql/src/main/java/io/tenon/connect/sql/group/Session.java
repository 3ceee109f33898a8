package io.tenon.connect.sql.group;

import io.tenon.connect.sql.aggregate.Aggregator;
import io.tenon.connect.sql.codec.BinaryInput;
import io.tenon.connect.sql.codec.BinaryOutput;
import io.tenon.connect.sql.state.BinaryKey;
import java.util.List;

/** One session of one key. */
final class Session {
  /** The start that it had when it was created. It names the session's multisets. */
  final long id;

  final GroupState group;
  long start;
  long end;

  /** The time of the one timer that counts for it. */
  long timerAt = Long.MAX_VALUE;

  /** Whether the result has its current row. */
  boolean isSent;

  Session(byte[] key, long id, List<Aggregator> aggregators) {
    this.id = id;
    start = id;
    end = id;
    group =
        new GroupState(
            new BinaryKey(new BinaryOutput().writeRaw(key).writeLong(id).toByteArray()),
            aggregators);
  }

  static Session read(byte[] key, BinaryInput in, List<Aggregator> aggregators) {
    Session session = new Session(key, in.readLong(), aggregators);
    session.start = session.id - in.readLong();
    session.end = session.id + in.readLong();
    session.timerAt = session.id + in.readLong();
    session.isSent = in.readByte() != 0;
    session.group.read(in);
    return session;
  }

  void write(BinaryOutput out) {
    group.write(
        out.writeLong(id)
            .writeLong(id - start)
            .writeLong(end - id)
            .writeLong(timerAt - id)
            .writeByte(isSent ? 1 : 0));
  }
}
