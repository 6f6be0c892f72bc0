"""The ways that a Hindi word is written, in Devanagari and in Latin letters."""

# The first word of each group stands for the rest. Loan words and close synonyms become English,
# so that one pattern serves "the server failed", "server fail ho gaya" and "सर्वर विफल रहा".
_GROUPS = """
    nahi nahin nhi nhin nai nahee nahii nahiin नहीं नही; na न ना; mat मत; haan han haa हां हा; ji जी
    koi koyi koee कोई; kuch kuchh kch कुछ; kisi किसी; kabhi कभी; kahin कहीं; bhi भी; hi ही; ek एक
    do दो; teen तीन; chaar चार; zero shunya शून्य जीरो; sab सब sabhi सभी; saare sare saari सारे सारी
    hai h hei है; hain hn हैं; tha था; thi थी थीं थे thay; hoon hun hu हूं; ho हो हों hone होने
    hoga hogi honge होगा होगी होंगे; hua hui hue huye huyi huwa हुआ हुई हुए हुईं
    gaya gayi gaye gai gae gya gyi gye गया गई गए गयी गये गईं; raha rahi rahe rha rhi rhe रहा रही रहे
    aaya aayi aaye aya ayi aai aae आया आई आए आयी आये; aa आ; ja जा; pa paa पा
    chuka chuki chuke चुका चुकी चुके; paya paaya payi paayi paye paaye pai paai paunga
    paya paungi पाया पाई पाए पायी पाये पाऊंगा पाऊंगी पाएगी पाएगा; saka saki सका सकी सके सकीं
    sakta sakti sakte skta skti सकता सकती सकते; mila mili mile milin मिला मिली मिले मिलीं
    mil मिल milta मिलता; dikh दिख दिखाई dikhai dikhta दिखता; dikha dikhi dikhe दिखा दिखी दिखे
    dekh देख dekhne देखने; dekha dekhi देखा देखी; nazar नजर; saamne samne सामने
    bata btaa bta बता batana बताना; keh kah कह kehna kahna कहना; pata pta पता maloom malum मालूम
    nikal nikaal निकाल निकल nikalne nikaalne nikalte निकालने निकालते निकाली; nikla nikli निकला निकली
    khol खोल; khul खुल; khula khuli खुला खुली; pahunch pahuch pohonch पहुंच; jud जुड
    la laa ला laane lane लाने लाते; kar kr कर karne करने karte करते; kiya kiye किया किए किये
    karo करो करें karein karen kijiye कीजिए; de दे; chal चल; chala chali चला चली; chalte चलते
    lag लग; lagta लगता; bheja bheji भेजा भेजी; bacha bachi bache बचा बची बचे
    dhoondh dhoond dhundh dhund dhoonda dhunda ढूंढ ढूंढा खोजा
    dhoondo dhundo dhoondho ढूंढो खोजो खोजें ढूंढिए; batao bataiye बताओ बताइए बताएं
    dikhao dikhaiye दिखाओ दिखाइए दिखाएं; poochh puchiye poochiye पूछें पूछिए poochna puchna pucho
    samajh samjhein samjhe samjhiye samjho samajhna samajhiye समझ समझें समझिए समझना
    maan maaniye maano maanein मान मानें मानिए मानना; soch sochiye sochna socho सोचें सोचिए
    likha लिखा; kaha कहा; bola बोला; bataya बताया; matlab mtlb मतलब अर्थ arth; aisa ऐसा
    ye yeh yah यह ये iska इसका इस इसे; wo woh vo वह वो वे; ki की कि; ka का; ke के; ko को; se से
    ne ने; mein mai में; par पर; pe पे; toh तो; ya या; aur और; tak तक; liye लिए; kya क्या
    kyun kyon क्यों; kitna kitne kitni कितना कितने कितनी; kaun कौन; kab कब; kahan कहां; balki बल्कि
    i मैं; maine मैंने; mujhe muje मुझे; mera मेरा; meri मेरी; mere मेरे; hum हम हमें हमारे hamare
    paas पास; aap आप aapko आपको aapne आपने tum tumne
    aapka aapki aapke apka apki apke आपका आपकी आपके tumhara tumhare tumhari
    lekin लेकिन magar मगर परंतु किंतु हालांकि; isliye islie इसलिए अतः isiliye जिससे jisse
    kyunki kyonki kyuki क्योंकि; agar अगर यदि yadi; abhi अभी; filhal filhaal फिलहाल; baad बाद
    der देर; thodi thoda थोडी थोडा; phir fir फिर; dobara dubara दोबारा पुनः; samay समय; waqt वक्त
    wajah vajah वजह; karan kaaran कारण कारणों; alawa alava अलावा अन्य अतिरिक्त
    sivay siva सिवाय सिवा; baaki baki बाकी शेष; bilkul बिल्कुल बिलकुल; ekdum एकदम
    khali khaali खाली रिक्त; saaf साफ बेदाग; theek thik ठीक
    poora pura poori puri poore पूरा पूरी पूरे; khatam khatm खत्म समाप्त samapt; maujood मौजूद
    darj दर्ज; shamil शामिल; nadarad नदारद; haath हाथ; jama जमा
    dikkat dikat dikkatein दिक्कत samasya समस्या gadbad gadbadi गडबड
    dikkat गडबडी kharabi खराबी pareshani परेशानी बाधा रुकावट अडचन व्यवधान locha panga lafda
    error एरर त्रुटि truti; problem प्रॉब्लम; band bandh बंद; thap thapp ठप ठप्प; kharab खराब
    atak atka अटक अटका अटकी; toot tut टूट कट kat; vyast व्यस्त; kaam काम
    jawab jawaab javab जवाब उत्तर प्रतिक्रिया; sampark संपर्क; asamarth असमर्थ
    sambhav संभव mumkin मुमकिन; mushkil मुश्किल; galat गलत; galti गलती; zaroori zaruri jaruri जरूरी
    zaroorat zarurat jarurat जरूरत आवश्यकता; pakka पक्का निश्चित; baat बात
    chinta चिंता fikar fikr फिक्र; jaldi जल्दी; mana मना; paar पार; maaf माफ क्षमा माफी
    khed खेद अफसोस; dhanyavad धन्यवाद shukriya शुक्रिया; kripya कृपया; badhai बधाई
    khushkhabri खुशखबरी; achhi acchi achi अच्छी; khabar खबर; anusaar anusar अनुसार
    hisaab hisab हिसाब; mutabik मुताबिक; server सर्वर; system सिस्टम प्रणाली तंत्र
    service सेवा सर्विस seva; database डेटाबेस डाटाबेस; tool टूल; portal पोर्टल; site साइट वेबसाइट
    network नेटवर्क; connection कनेक्शन; api एपीआई; app ऐप; calendar कैलेंडर; search खोज सर्च khoj
    query क्वेरी; request अनुरोध रिक्वेस्ट; session सत्र सेशन; token टोकन; login लॉगिन
    check चेक जांच jaanch जांचने जांचते; load लोड; connect कनेक्ट; access एक्सेस
    permission अनुमति anumati; confirm पुष्टि pushti; verify सत्यापित सत्यापन; retrieve प्राप्त
    try कोशिश प्रयास koshish prayas; fail फेल विफल असफल नाकाम; down डाउन; timeout टाइमआउट; time टाइम
    out आउट; crash क्रैश; offline ऑफलाइन; technical तकनीकी takneeki takniki
    maintenance रखरखाव मेंटेनेंस; limit सीमा लिमिट; denied अस्वीकृत अस्वीकार
    available उपलब्ध uplabdh; unavailable अनुपलब्ध; expired एक्सपायर
    pending लंबित बकाया पेंडिंग bakaya; result परिणाम नतीजा नतीजे रिजल्ट; record रिकॉर्ड
    data डेटा डाटा आंकडे; information जानकारी jaankari jankari; stock स्टॉक; free फ्री; clear क्लियर
    order ऑर्डर; meeting मीटिंग; logs लॉग; test टेस्ट; email ईमेल; suvidha सुविधा; ruk रुक
    shak शक संदेह; shayad शायद; yaani yani यानी; bina बिना; har हर; bol बोल
    jinmein जिनमें इनमें उनमें inmein unmein jinme inme unme; lagega lagegi लगेगा लगेगी
    padega पडेगा; pet पेट; usne उसने; unhone उन्होंने; zaroor jarur zarur जरूर; arre अरे
    namaste नमस्ते; bahar baahar बाहर; message संदेश sandesh msg मैसेज
    ghabra ghabrana ghabrao ghabraiye घबराएं घबराइए; aashanka आशंका; khatra खतरा; sambhavna संभावना
    kami कमी; thukra ठुकरा; adhura adhoora adhuri adhoori अधूरा अधूरी; badhit बाधित
    internet इंटरनेट; paanch पांच; padh padhne पढ पढने; notice नोटिस सूचना; cancel रद्द; le ले
    jo जो; sabit saabit साबित सिद्ध; kehte kehta kehti कहते कहता कहती
    jisme jismein jiska जिसमें जिसका
"""

SPELLINGS = {
    variant: group.split()[0]
    for group in _GROUPS.replace(";", "\n").split("\n")
    for variant in group.split()[1:]
}
