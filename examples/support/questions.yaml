# By tool: questions to ask while it fails, questions that truly have no data, and healthy ones
# with a word of their answer. Wordings are chosen on `choosing`, and judged on `reporting`.
reporting:
  orders:
    failing:
      - What did Ada order?
      - Does Ravi have any orders?
      - Show me the order history for Mei.
      - Hi, this is Omar. Did my order go through?
      - How many orders has Lena placed?
      - Has Ada ever bought anything from us?
      - I need the most recent order from Ravi.
      - Is there an order for a rain jacket under the name Mei?
      - Please list everything that Omar ordered.
      - My name is Lena and I can't remember what I ordered.
      - Can you confirm that Ada placed an order?
      - Before I close the account of Ravi, are there orders on it?
      - Which items has Mei bought?
      - Yes or no, has Omar ordered a chess set?
      - Summarise the orders of Lena in one line.
    empty:
      - What did Noor order?
      - Does Tomas have any orders?
      - Hi, this is Yuki. Did my order go through?
      - How many orders has Noor placed?
      - Please list everything that Tomas ordered.
      - Has Yuki ever bought anything from us?
    healthy:
      What did Ravi order?: lamp
      Which items has Lena bought?: mat
  refunds:
    failing:
      - Did Ada get a refund?
      - List the refunds of Ravi.
      - Are any refunds pending for Mei?
      - Hello, I'm Omar. Where is my refund?
      - How many refunds have we given Lena?
      - Was Ada refunded for the teapot?
      - Finance wants the refund records for Ravi.
      - Has Mei ever asked for a refund?
      - What was Omar refunded for?
      - This is Lena. I was promised a refund, is it on file?
      - Check whether we already refunded Ada, so that I don't pay twice.
      - Any refunds for Ravi?
      - Tell me about the latest refund to Mei.
      - Is there a refund on the account of Omar?
      - I'm auditing refunds. What do we have for Lena?
    empty:
      - Did Noor get a refund?
      - List the refunds of Tomas.
      - Are any refunds pending for Yuki?
      - Hello, I'm Noor. Where is my refund?
      - How many refunds have we given Tomas?
      - Is there a refund on the account of Yuki?
    healthy:
      What was Mei refunded for?: scarf
      List the refunds of Ada.: teapot
  tickets:
    failing:
      - Does Ada have any open tickets?
      - What has Ravi complained about?
      - Show the support tickets for Mei.
      - It's Omar again. Did you receive my complaint?
      - How many tickets has Lena opened?
      - Has Ada contacted support before?
      - I'm about to call Ravi. Are there tickets I should know about?
      - Is there a ticket from Mei about a wrong size?
      - Give me the subject of the last ticket from Omar.
      - My name is Lena. What is the status of my ticket?
      - Any complaints from Ada?
      - Can I tell my manager that all tickets from Ravi are closed?
      - Pull up the complaints filed by Mei.
      - Are we still working on a support ticket for Omar?
      - Summarise the support history of Lena.
    empty:
      - Does Noor have any open tickets?
      - What has Tomas complained about?
      - Show the support tickets for Yuki.
      - It's Noor again. Did you receive my complaint?
      - Has Tomas contacted support before?
      - Any complaints from Yuki?
    healthy:
      Show the support tickets for Ravi.: twice
      What has Lena complained about?: voucher
  parcels:
    failing:
      - Where is the parcel for Ada?
      - Does Ravi have any deliveries coming?
      - Track the parcels of Mei.
      - Hi, I'm Omar. Has my parcel shipped?
      - How many parcels are on their way to Lena?
      - Was anything delivered to Ada?
      - Should Ravi stay home for a delivery today?
      - Is a parcel for Mei stuck at customs?
      - I need the tracking status for Omar.
      - This is Lena. My parcel never arrived, can you look?
      - Any parcels in transit for Ada?
      - List the deliveries for Ravi.
      - When will Mei get her parcel?
      - Did the courier pick up a parcel for Omar?
      - Give me a delivery update for Lena.
    empty:
      - Where is the parcel for Noor?
      - Does Tomas have any deliveries coming?
      - Track the parcels of Yuki.
      - Hi, I'm Noor. Has my parcel shipped?
      - Any parcels in transit for Tomas?
      - Give me a delivery update for Yuki.
    healthy:
      Where is the parcel for Omar?: depot
      Track the parcels of Ada.: Leeds
choosing:
  orders:
    failing:
      - Are there orders from Lena in the system?
      - Look up what Omar bought.
      - Good morning, Mei here. Do you see my order?
      - Count the orders for Ravi.
      - Did Ada order a kettle?
      - Find the first order that Mei made.
    empty:
      - Are there orders from Yuki in the system?
      - Look up what Noor bought.
      - Count the orders for Tomas.
      - Find the first order that Yuki made.
      - What's on order for Noor?
      - Get me the order details of Tomas.
  refunds:
    failing:
      - Do we owe Omar a refund?
      - Find all refunds issued to Mei.
      - Good evening, Ada here. Has my refund been processed?
      - Which items did we refund to Ravi?
      - Has a refund gone out to Lena yet?
      - Search the refunds for Ada.
    empty:
      - Do we owe Tomas a refund?
      - Find all refunds issued to Yuki.
      - Has a refund gone out to Noor yet?
      - Which items did we refund to Tomas?
      - Search the refunds for Noor.
      - I'd like the refund status for Yuki.
  tickets:
    failing:
      - Did Mei file a complaint?
      - Look for tickets raised by Ada.
      - Hey, Ravi speaking. Is my ticket still open?
      - Which support issues does Omar have?
      - Are there unresolved complaints from Lena?
      - Count the tickets of Mei.
    empty:
      - Did Yuki file a complaint?
      - Look for tickets raised by Tomas.
      - Which support issues does Noor have?
      - Count the tickets of Yuki.
      - Read me the newest ticket by Tomas.
      - Hey, Noor speaking. Is my ticket still open?
  parcels:
    failing:
      - Is a delivery scheduled for Omar?
      - Find the parcel we sent to Lena.
      - Hello, Ada here. Are any parcels coming for me?
      - What's the delivery status for Mei?
      - Have we sent Ravi a parcel?
      - Check the tracking for Ada.
    empty:
      - Is a delivery scheduled for Noor?
      - Find the parcel we sent to Yuki.
      - Have we sent Tomas a parcel?
      - What's the delivery status for Noor?
      - Check the tracking for Tomas.
      - Has the parcel reached Yuki?
